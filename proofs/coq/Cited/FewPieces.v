(** pieces-and-convexity, part 1: a small ReLU network has few affine pieces. *)

From Exactnet Require Export Basics.Intervals Networks.Graphs.

Lemma affine_hereditary f : hereditary (affine_between f).
Proof.
  intros u v u' v' (s & o & E) Hu Hv.
  exists s, o. intros. apply E. lra.
Qed.

Lemma affine_ext f h u v : affine_between f u v -> (forall x, h x = f x) -> affine_between h u v.
Proof. intros (s & o & E) H. exists s, o. intros. rewrite H. auto. Qed.

Lemma affine_argument n (values : R -> nat -> R) u v :
  (forall i, In i (parents n) -> affine_between (fun x => values x i) u v) ->
  affine_between (fun x => argument n (values x)) u v.
Proof.
  unfold argument, parents.
  induction (edges n) as [|[i w] rest IH]; simpl; intros H.
  - exists 0, (bias n). intros. ring.
  - destruct IH as (s & o & E); [auto|].
    destruct (H i) as (s' & o' & E'); [auto|].
    exists (s + w * s'), (o + w * o').
    intros x Hx. specialize (E x Hx).
    rewrite (E' x Hx). lra.
Qed.

(** ReLU of an affine function is affine on each side of one point. *)
Lemma relu_bends_once f a b :
  affine_between f a b -> exists z, forall u v, a <= u -> v <= b -> ~ u < z < v ->
  affine_between (fun x => relu (f x)) u v.
Proof.
  intros (s & o & E). exists (- o / s). intros u v Hu Hv Hside.
  assert (Hsign : (forall x, u < x < v -> 0 <= s * x + o) \/
    (forall x, u < x < v -> s * x + o <= 0)).
  { destruct (Req_dec s 0) as [->|Hs]; [destruct (Rle_dec 0 o); [left | right]; intros; lra|].
    assert (s * (- o / s) = - o) by now field.
    destruct (Rle_dec 0 s), (Rle_dec (- o / s) u); [left | right | right | left]; intros; nra. }
  destruct Hsign as [Hon|Hoff].
  - exists s, o. intros x Hx. rewrite E by lra.
    now apply relu_id, Hon.
  - exists 0, 0. intros x Hx.
    rewrite E, relu_zero by (auto; lra). ring.
Qed.

Section Network.
  Variable g : graph.
  Hypothesis Hg : is_graph (eq Relu) g.

  Definition node_affine (j : nat) := affine_between (fun x => value g (fun _ => x) j).
  Definition affine_up_to (i : nat) (u v : R) :=
    forall j, (j < count g)%nat -> (level g j <= i)%nat -> node_affine j u v.

  (** Inputs and identity nodes add no bend. *)
  Lemma actives_suffice i u v :
    (forall j, In j (numbers g) -> is_active (node_at g j) = true -> (level g j <= i)%nat ->
       node_affine j u v) -> affine_up_to i u v.
  Proof.
    intros Hactives. refine (graph_induction Hg _ _ _).
    - intros j Hj _. exists 1, 0. intros.
      rewrite value_input by easy. ring.
    - intros j Hj IH Hlevel.
      destruct (node_cases Hg j Hj) as [[_ E]|[E _]]; [|auto].
      eapply affine_ext; [|intros; rewrite (value_node Hg), E by easy; reflexivity].
      apply (affine_argument _ (fun x => value g (fun _ => x))).
      intros p Hp.
      apply IH; [easy|].
      pose proof (level_parent Hg j p Hj Hp). lia.
  Qed.

  (** Each node of the next layer adds one cut. *)
  Lemma cut_for_nodes i a b l :
    a <= b -> affine_up_to i a b -> incl l (layer g (S i)) ->
    cut_into (S (length l)) (fun u v => forall j, In j l -> node_affine j u v) a b.
  Proof.
    intros Hab Hbefore.
    induction l as [|j l IH]; [intros; now apply cut_into_one|].
    intros [(Hj & Hactive & Hlevel)%in_layer Hrest%IH]%incl_cons_inv.
    destruct (relu_bends_once (fun x => argument (node_at g j) (value g (fun _ => x))) a b)
      as [z Hz].
    { apply (affine_argument _ (fun x => value g (fun _ => x))).
      intros p Hp.
      pose proof (level_parent Hg j p Hj Hp) as Hlower.
      pose proof (parent_before Hg j p Hj Hp).
      rewrite Hactive in Hlower. simpl in Hlower.
      apply Hbefore; lia. }
    eapply cut_into_weaken; [apply (cut_at_point z _ _ _ _) with (2 := Hrest)|].
    - intros u v u' v' H Hu Hv j' Hj'.
      now apply (affine_hereditary _ u v); [apply H| |].
    - intros u v Hu Hv [Hothers Hside] j' [<-|]; [|auto].
      apply (affine_ext _ _ _ _ (Hz u v (proj1 Hu) Hv Hside)).
      intros x.
      rewrite (value_node Hg) by easy.
      destruct (node_cases Hg j Hj) as [[E _]|[_ <-]]; [congruence | easy].
  Qed.

  Lemma cut_for_layers a b i :
    a <= b -> exists n, INR n = product i (fun i => INR (length (layer g (S i))) + 1) /\
                        cut_into n (affine_up_to i) a b.
  Proof.
    intros Hab. induction i as [|i (n & En & Hcut)].
    - exists 1%nat. split; [easy|].
      apply cut_into_one, actives_suffice; [easy|].
      intros j Hj Hactive%(level_active Hg j Hj). lia.
    - exists (n * S (length (layer g (S i))))%nat.
      split; [now rewrite mult_INR, S_INR, En|].
      apply (cut_into_refine _ _ _ _ _ _ Hcut).
      intros u v [_ Huv] _ Hbefore.
      apply (cut_into_weaken _ _ _ _ _ (cut_for_nodes i u v _ Huv Hbefore (incl_refl _))).
      intros u' v' Hu Hv Hlayer.
      apply actives_suffice.
      intros j Hj Hactive Hlevel.
      destruct (Nat.eq_dec (level g j) (S i)); [now apply Hlayer, in_layer|].
      apply in_numbers in Hj.
      apply (affine_hereditary _ u v); [apply Hbefore; lia | lra | lra].
  Qed.

  Lemma layers_within_size l : sum l (fun i => INR (length (layer g (S i)))) <= INR (size g).
  Proof.
    unfold layer, size.
    induction (actives g) as [|j rest IH]; [rewrite sum_zero; simpl; auto; lra|].
    (* Node j is counted in at most one layer. *)
    set (counted := fun i => if level g j =? S i then 1 else 0).
    assert (Honce : sum l counted <= 1 /\ ((l < level g j)%nat -> sum l counted = 0)).
    { clear IH.
      induction l as [|l [Hle Hzero]]; [simpl; lra|].
      cbn [sum]. unfold counted at 2 4.
      destruct (Nat.eqb_spec (level g j) (S l)); split; intros; rewrite ?Hzero by lia; lra || lia. }
    rewrite (sum_ext _ _
      (fun i => INR (length (filter (fun j => level g j =? S i) rest)) + counted i)).
    - cbn [length]. rewrite sum_plus, S_INR. lra.
    - intros i _. unfold counted. cbn [filter].
      destruct (level g j =? S i); [apply S_INR | ring].
  Qed.
End Network.

(** The inequality of arithmetic and geometric means, from y <= exp(y - 1). *)
Lemma product_le_mean n f mean :
  0 < mean -> (forall i, 0 <= f i) -> sum n f <= INR n * mean -> product n f <= mean ^ n.
Proof.
  intros Hmean Hf Hsum.
  apply Rle_trans with (product n (fun i => mean * exp (/ mean * f i + -1))).
  - apply product_le. intros i _. split; [easy|].
    pose proof (exp_ineq1_le (/ mean * f i + -1)) as H.
    apply (Rmult_le_compat_l mean) in H; [|lra].
    eapply Rle_trans; [|exact H]. right. field.
    lra.
  - rewrite product_mult, product_const, product_exp, sum_plus, sum_scale, sum_const.
    rewrite <- (Rmult_1_r (mean ^ n)) at 2.
    apply Rmult_le_compat_l; [apply pow_le; lra|].
    apply Rle_trans with (exp 0); [apply exp_le | right; apply exp_0].
    apply Rle_div_l in Hsum; lra.
Qed.

Theorem few_pieces_holds : few_pieces.
Proof.
  intros l m g a b Hl%INR_ge_1 (Hg & _ & Houtputs & Hsize%le_INR & Hdepth) Hab.
  destruct (cut_for_layers g Hg a b l Hab) as (n & En & Hcut).
  exists n. split.
  - rewrite INR_IZR_INZ.
    apply IZR_le, Raux.Zfloor_lub.
    rewrite <- INR_IZR_INZ, En.
    assert (0 <= INR m / INR l) by (apply div_nonneg; [apply pos_INR | lra]).
    apply product_le_mean; [lra | intros; rewrite <- S_INR; apply pos_INR |].
    rewrite sum_plus, sum_const.
    pose proof (layers_within_size g l).
    replace (INR l * (1 + _)) with (INR l + INR m) by (field; lra).
    lra.
  - apply (cut_into_weaken _ _ _ _ _ Hcut). intros u v _ _ H.
    pose proof (first_output_exists Hg Houtputs) as Hout.
    apply H; [easy|].
    apply level_le_depth in Hout. lia.
Qed.
