(** How often a member of each class of competitors can cross a pivot. *)

From Exactnet Require Export Cited.Descartes Cited.FewPieces.

(** * Counting changes of sign *)

Lemma changes_order X d n : forall a b, sign_changes X d n a b -> a <= b.
Proof. induction n; [easy|]. intros a b (u & v & Huv & _ & _ & _ & H%IHn). lra. Qed.

Lemma changes_weaken (X Y : R -> Prop) d d' n : forall a b a' b',
  sign_changes X d n a b -> a' <= a -> b <= b' ->
  (forall u v, a <= u < v -> v <= b -> X u -> X v -> d u * d v < 0 ->
     Y u /\ Y v /\ d' u * d' v < 0) ->
  sign_changes Y d' n a' b'.
Proof.
  induction n; [simpl; intros; lra|].
  intros a b a' b' (u & v & Huv & Hu & Hv & Hd & Hrest) Ha Hb H.
  pose proof (changes_order _ _ _ _ _ Hrest).
  destruct (H u v) as (? & ? & ?); auto; try lra.
  exists u, v. repeat split; auto; try lra.
  apply (IHn a u); auto; [lra|]. intros. apply H; auto; lra.
Qed.

Lemma changes_widen X d n a b a' b' :
  sign_changes X d n a b -> a' <= a -> b <= b' -> sign_changes X d n a' b'.
Proof. intros H Ha Hb. now apply (changes_weaken _ _ _ _ _ _ _ _ _ H). Qed.

Lemma changes_join X d n m a b : forall c,
  sign_changes X d n a b -> sign_changes X d m b c -> sign_changes X d (m + n) a c.
Proof.
  induction m; intros c Hn Hm; [apply (changes_widen _ _ _ _ _ _ _ Hn); [lra | easy]|].
  destruct Hm as (u & v & ? & ? & ? & ? & ?). exists u, v. auto 6.
Qed.

Lemma changes_one (X : R -> Prop) d a u v b :
  a <= u < v -> v <= b -> X u -> X v -> d u * d v < 0 -> sign_changes X d 1 a b.
Proof. intros. exists u, v. simpl. repeat split; auto; lra. Qed.

Lemma changes_reflect X d n : forall a b,
  sign_changes X d n a b -> sign_changes (fun x => X (- x)) (fun x => d (- x)) n (- b) (- a).
Proof.
  induction n; [simpl; intros; lra|].
  intros a b (u & v & Huv & Hu & Hv & Hd & Hrest%IHn).
  rewrite <- Nat.add_1_r. apply changes_join with (- u); [|easy].
  apply (changes_one _ _ _ (- v) (- u)); rewrite ?Ropp_involutive; auto; lra.
Qed.

Lemma at_most_weaken (X Y : R -> Prop) d d' V :
  changes_at_most Y d' V ->
  (forall u v, u < v -> X u -> X v -> d u * d v < 0 -> Y u /\ Y v /\ d' u * d' v < 0) ->
  changes_at_most X d V.
Proof.
  intros HV H n a b Hn. apply (HV n a b), (changes_weaken _ _ _ _ _ _ _ _ _ Hn); try lra.
  intros. apply H; auto; lra.
Qed.

Lemma opposite_signs a b : a * b < 0 -> a < 0 < b \/ b < 0 < a.
Proof. intros. destruct (Rlt_dec a 0); [left | right]; [nra|]. destruct (Req_dec a 0) as [->|]; nra.
Qed.

Lemma zero_between f u v :
  continuity f -> u < v -> f u * f v < 0 -> exists z, u < z < v /\ f z = 0.
Proof.
  intros Hf Huv Hsign.
  destruct (opposite_signs _ _ Hsign) as [H|H];
    destruct (intermediate_value f _ _ 0 Hf H) as (z & Hz & E); exists z; (split; [|easy]);
    clear - Hz Huv; by_cases.
Qed.

(** A divisor with no zero keeps its sign. *)
Lemma changes_of_quotient X f q d V :
  continuity q -> no_zero_across X q -> (forall x, X x -> q x <> 0 -> f x = d x * q x) ->
  changes_at_most X f V -> changes_at_most X d V.
Proof.
  intros Hq Hnonzero E HV. apply (at_most_weaken _ _ _ _ _ HV).
  intros u v Huv Hu Hv Hd. repeat split; auto.
  assert (q u <> 0 /\ q v <> 0) as [Hqu Hqv] by (split; apply (Hnonzero u v); auto; lra).
  assert (0 < q u * q v).
  { destruct (Rtotal_order (q u * q v) 0) as [H|[H%Rmult_integral|H]]; [|lra|easy].
    destruct (zero_between q u v) as (z & Hz & Ez); auto.
    destruct (Hnonzero u v z); auto; lra. }
  rewrite !E by easy. nra.
Qed.

(** * Polynomials *)

Lemma changes_past_root X f g z n a b :
  (forall x, f x = 0 + (x - z) * g x) -> b <= z ->
  sign_changes X f n a b -> sign_changes X g n a b.
Proof.
  intros E Hb H. apply (changes_weaken _ _ _ _ _ _ _ _ _ H); try lra.
  intros u v Hu Hv ? ?. rewrite !E. intros Hd. repeat split; auto.
  assert (0 <= (u - z) * (v - z)) by nra. nra.
Qed.

Lemma polynomial_changes X V : forall f, poly_below (S V) f -> changes_at_most X f V.
Proof.
  induction V as [V IH] using lt_wf_ind.
  intros f Hf [|n] a b; [lia|]. intros (u & v & Huv & _ & _ & Hd & Hrest).
  destruct (zero_between f u v (poly_continuous _ _ Hf)) as (z & Hz & Ez); [lra | easy |].
  destruct (poly_divide z _ _ Hf) as (g & Hg & E). rewrite Ez in E.
  destruct V; [rewrite !E, !(poly_below_0 g) in Hd by easy; lra|].
  apply le_n_S, (IH V (le_n _) g Hg n a u), (changes_past_root _ f _ z); auto; lra.
Qed.

Lemma poly_list n p : (length p <= n)%nat -> poly_below n (horner p).
Proof. apply poly_weaken, poly_horner. Qed.

Lemma poly_minus n f g : poly_below n f -> poly_below n g -> poly_below n (fun x => f x - g x).
Proof.
  intros Hf Hg. apply (poly_ext _ _ _ (poly_combine _ 1 (-1) _ _ Hf Hg)). intros. ring.
Qed.

Lemma poly_times m g p :
  poly_below (S m) g -> poly_below (length p + m) (fun x => horner p x * g x).
Proof.
  intros Hg. induction p as [|c p IH]; eapply poly_ext.
  - apply poly_zero.
  - intros. simpl. ring.
  - apply (poly_combine _ c 1); [apply (poly_weaken _ _ _ Hg); simpl;
      lia | apply (poly_cons _ 0 _ IH)].
  - intros. simpl. ring.
Qed.

Theorem changes_of_rationals_holds : changes_of_rationals.
Proof.
  intros X p q P Q m n a b V Hp Hq HP HQ Hacross Hpivot HV. unfold rational_changes in HV.
  apply (changes_of_quotient _ (fun x => horner p x * horner Q x
    - horner P x * horner q x) (horner q));
    [apply (poly_continuous _ _ (poly_horner q)) | easy | intros; field; auto |].
  apply polynomial_changes, poly_minus.
  - apply (poly_weaken _ _ _ (poly_times _ _ p (poly_list _ _ HQ))). lia.
  - destruct HV as [->|[-> _]].
    + apply (poly_weaken _ _ _ (poly_times _ _ P (poly_list _ _ Hq))). lia.
    + apply (poly_ext _ _ _ (poly_zero _)). intros. simpl. ring.
Qed.

Theorem changes_of_consecutive_powers_holds : changes_of_consecutive_powers.
Proof.
  intros X k p P V Hp HP.
  assert (Heven : forall x, 0 <= x ^ (k mod 2) * x ^ k).
  { intros x. rewrite <- pow_add.
    replace (k mod 2 + k)%nat with ((k mod 2 + k / 2) * 2)%nat by (pose proof (Nat.div_mod k 2);
      lia).
    rewrite pow_mult. apply pow2_ge_0. }
  apply (at_most_weaken _ X _ (fun x => horner p x - horner P x)).
  - apply polynomial_changes, poly_minus; now apply poly_list.
  - intros u v _ Hu Hv Hd. repeat split; auto. apply Rnot_le_lt. intros Hsame.
    pose proof (Rmult_le_pos _ _ (Rmult_le_pos _ _ (Heven u) (Heven v)) Hsame). lra.
Qed.

(** * Sparse polynomials *)

Lemma changes_give_roots f n : continuity f -> forall a b,
  sign_changes (fun x => 0 <= x) f n a b -> roots_below f n b.
Proof.
  intros Hf. induction n; [easy|]. intros a b (u & v & Huv & Hu & _ & Hd & Hrest%IHn).
  destruct (zero_between f u v) as (z & Hz & E); [easy | lra | easy |].
  exists z. repeat split; auto; try lra. apply (roots_below_weaken _ _ _ _ _ Hrest); [lra | easy].
Qed.

Lemma sparse_continuous p : continuity (sparse p).
Proof. destruct (poly_sparse p) as [n H]. exact (poly_continuous _ _ H). Qed.

Lemma sparse_changes_above p : changes_at_most (fun x => 0 <= x) (sparse p) (length p - 1).
Proof.
  intros [|n] a b H; [lia|]. destruct (le_lt_dec (length p) (S n)) as [Hmany|]; [exfalso|lia].
  pose proof (changes_give_roots _ _ (sparse_continuous p) _ _ H) as Hroots.
  destruct H as (u & v & Huv & Hu & _ & Hd & _).
  assert (E : sparse p v - 0 * sparse [] v = 0).
  { apply (sparse_crossings (S n) p []) with (y := 0) (b := b); [simpl; lia | | lra].
    apply (roots_below_weaken _ _ _ _ _ Hroots); intros; lra. }
  replace (sparse p v) with 0 in Hd; lra.
Qed.

Definition rescaled (scale : nat -> R) := map (fun t : R * nat => (scale (snd t) * fst t, snd t)).

Lemma sparse_changes X p : one_sided X -> changes_at_most X (sparse p) (length p - 1).
Proof.
  intros [Hside|Hside]; [apply (at_most_weaken _ _ _ _ _ (sparse_changes_above p)); auto|].
  assert (E : forall x, sparse (rescaled (pow (-1)) p) x = sparse p (- x)).
  { intros x. unfold sparse, rescaled. rewrite sum_over_map. apply sum_over_ext. intros t _.
    replace (- x) with (-1 * x) by ring. rewrite Rpow_mult_distr. simpl. ring. }
  intros n a b H%changes_reflect.
  replace (length p) with (length (rescaled (pow (-1)) p)) by apply map_length.
  apply (sparse_changes_above _ n (- b) (- a)), (changes_weaken _ _ _ _ _ _ _ _ _ H); try lra.
  intros u v _ _ Hu%Hside Hv%Hside. rewrite !E. lra.
Qed.

Theorem changes_of_powers_holds : changes_of_powers.
Proof.
  intros X exponents c c' Hside. set (p := map (fun k => (c k - c' k, k)) exponents).
  assert (E : forall x, sparse p x =
    sum_over exponents (fun k => c k * x ^ k) - sum_over exponents (fun k => c' k * x ^ k)).
  { intros x. unfold sparse, p. clear. induction exponents as [|k l IH]; simpl; [|rewrite IH]; ring.
    }
  replace (length exponents) with (length p) by apply map_length.
  apply (at_most_weaken _ _ _ _ _ (sparse_changes X p Hside)). intros u v. now rewrite !E.
Qed.

Theorem changes_of_few_terms_holds : changes_of_few_terms.
Proof.
  intros X p q level Hside Hacross. set (f := p ++ rescaled (fun _ => - level) q).
  replace (length p + length q)%nat with (length f)
    by (unfold f, rescaled; now rewrite app_length, map_length).
  apply (changes_of_quotient _ (sparse f) (sparse q)); auto using sparse_continuous, sparse_changes.
  intros x _ Hq. transitivity (sparse p x + - level * sparse q x); [|now field].
  unfold sparse, f, rescaled. rewrite sum_over_app, sum_over_map, <- sum_over_scale. f_equal.
  apply sum_over_ext. intros. simpl. ring.
Qed.

(** * Pieces *)

Lemma piece_changes X m g P :
  polynomial_on m g X -> (length P <= S m)%nat -> changes_at_most X (fun x => g x - horner P x) m.
Proof.
  intros (p & Hp & E) HP. apply (at_most_weaken _ X _ (fun x => horner p x - horner P x)).
  - apply polynomial_changes, poly_minus; now apply poly_list.
  - intros u v _ Hu Hv. now rewrite !E.
Qed.

Lemma polynomial_on_less m g (X Y : R -> Prop) :
  polynomial_on m g X -> (forall x, Y x -> X x) -> polynomial_on m g Y.
Proof. intros (p & Hp & E) H. exists p. auto. Qed.

(** At most one change lies across the end of the first piece. *)
Lemma changes_across (X first : R -> Prop) d n :
  (forall x y, x <= y -> first y -> first x) -> forall a b, sign_changes X d n a b ->
  sign_changes (fun x => X x /\ first x) d n a b \/
  (exists x, X x /\ ~ first x) /\ exists l r, (n <= l + r + 1)%nat /\
    sign_changes (fun x => X x /\ first x) d l a b /\ sign_changes (fun x => X x
      /\ ~ first x) d r a b.
Proof.
  intros Hdown. induction n; [now left|]. intros a b (u & v & Huv & Hu & Hv & Hd & Hrest).
  pose proof (changes_order _ _ _ _ _ Hrest).
  assert (Hbefore : first u -> sign_changes (fun x => X x /\ first x) d n a u).
  { intros. apply (changes_weaken _ _ _ _ _ _ _ _ _ Hrest); try lra.
    intros. repeat split; auto; apply Hdown with u; auto; lra. }
  destruct (classic (first v)) as [Hfv|Hfv].
  { assert (first u) by (apply Hdown with v; auto; lra). left. exists u, v. auto 8. }
  right. split; [eauto|]. destruct (classic (first u)) as [Hfu|Hfu].
  - exists n, O. repeat split; [lia | | simpl; lra].
    apply (changes_widen _ _ _ _ _ _ _ (Hbefore Hfu)); lra.
  - destruct (IHn _ _ Hrest) as [Hl|(_ & l & r & Hn & Hl & Hr)];
      [exists n, 1%nat | exists l, (S r)];
      (repeat split; [lia | apply (changes_widen _ _ _ _ _ _ _ Hl); lra | exists u, v; auto 8]).
Qed.

Lemma pieces_changes m g P K : (length P <= S m)%nat -> forall X n a b,
  has_pieces K m g X -> (exists x, X x) -> sign_changes X (fun x => g x - horner P x) n a b ->
  (n < K * (m + 1))%nat.
Proof.
  intros HP. induction K; intros X n a b Hpieces [x Hx] H; [now destruct (Hpieces x)|].
  destruct Hpieces as (first & Hdown & Hfirst & Hrest).
  pose proof (piece_changes _ _ _ _ Hfirst HP) as Hone.
  destruct (changes_across _ _ _ _ Hdown _ _ H) as [Hl%Hone|(Hsome & l & r & Hn & Hl%Hone & Hr)];
    [|apply (IHK _ _ _ _ Hrest Hsome) in Hr]; lia.
Qed.

(** A change across c moves to one side of it, unless d is 0 there. *)
Lemma changes_around d c n : forall a b, a <= c <= b -> sign_changes (fun _ => True) d n a b ->
  exists l r, (n <= l + r)%nat /\ sign_changes (fun _ => True) d r c b /\
    (sign_changes (fun _ => True) d l a c \/
     d c = 0 /\ exists u, u < c /\ d u <> 0 /\ sign_changes (fun _ => True) d (l - 1) a u).
Proof.
  induction n; intros a b Hc H.
  { exists O, O. repeat split; [easy | simpl; lra | left; simpl; lra]. }
  destruct H as (u & v & Huv & _ & _ & Hd & Hrest). pose proof (changes_order _ _ _ _ _ Hrest).
  destruct (Rle_dec v c); [|destruct (Rle_dec c u)].
  - exists (S n), O. repeat split; [lia | simpl; lra | left]. exists u, v. repeat split; auto; lra.
  - destruct (IHn a u) as (l & k & Hn & Hr & Hl); [lra | easy |].
    exists l, (S k). repeat split; [lia | exists u, v; auto 8 | easy].
  - assert (d c = 0 \/ d u * d c < 0 \/ d c * d v < 0) as [E|[Hleft|Hright]].
    { destruct (opposite_signs _ _ Hd), (Rtotal_order (d c) 0) as [?|[?|?]];
        solve [now left | right; left; nra | right; right; nra]. }
    + exists (S n), O. repeat split; [lia | simpl; lra | right]. split; [easy|].
      exists u. replace (S n - 1)%nat with n by lia. repeat split; auto; nra.
    + exists (S n), O. repeat split; [lia | simpl; lra | left]. exists u, c.
      repeat split; auto; lra.
    + exists n, 1%nat. repeat split; [lia | apply (changes_one _ _ _ c v); auto; lra | left].
      apply (changes_widen _ _ _ _ _ _ _ Hrest); lra.
Qed.

Lemma joined_changes_bound m g P K : (length P <= S m)%nat -> forall n a b,
  cut_into K (fun u v => polynomial_on m g (fun x => u <= x <= v)) a b ->
  sign_changes (fun _ => True) (fun x => g x - horner P x) n a b -> (n <= K * m)%nat.
Proof.
  intros HP. induction K; intros n a b Hcut H.
  { destruct n; [easy|]. destruct H as (u & v & ? & _ & _ & _ & H%changes_order). simpl in Hcut.
    lra. }
  destruct Hcut as (c & Hc & (p & Hp & E) & Hcut).
  destruct (changes_around _ c _ _ _ Hc H) as (l & r & Hn & Hr%(IHK _ _ _ Hcut) & Hl).
  enough (l <= m)%nat by lia.
  set (f := fun x => horner p x - horner P x).
  assert (Hf : poly_below (S m) f) by (apply poly_minus; now apply poly_list).
  assert (Hsame : forall k e, e <= c -> sign_changes (fun _ => True) (fun x => g x
    - horner P x) k a e ->
                    sign_changes (fun _ => True) f k a e).
  { intros k e He Hk. apply (changes_weaken _ _ _ _ _ _ _ _ _ Hk); try lra.
    intros u v ? ? _ _. now rewrite !E by lra. }
  destruct Hl as [Hl|(Ec & u & Hu & Hne & Hl)].
  - apply (polynomial_changes (fun _ => True) _ _ Hf l a c), Hsame; [lra | easy].
  - pose proof (changes_order _ _ _ _ _ Hl). rewrite E in Ec, Hne by lra.
    destruct (poly_divide c _ _ Hf) as (h & Hh & Eh). change (f c = 0) in Ec. rewrite Ec in Eh.
    destruct m; [destruct Hne; change (f u = 0); rewrite Eh, (poly_below_0 h) by easy; ring|].
    enough (l - 1 <= m)%nat by lia.
    apply (polynomial_changes (fun _ => True) _ _ Hh _ a u), (changes_past_root _ f _ c), Hsame;
      auto; lra.
Qed.

Theorem changes_of_pieces_holds : changes_of_pieces.
Proof.
  intros X K m g P HP. unfold piecewise_changes, joined_changes. split; intros Hpieces n a b H.
  - destruct n; [lia|]. apply (pieces_changes m g P K) in H; auto; [lia|].
    destruct H as (u & _ & _ & Hu & _). eauto.
  - destruct (Hpieces a b (changes_order _ _ _ _ _ H)) as (k & Hk & Hcut).
    enough (n <= k * m)%nat by nia.
    apply (joined_changes_bound m g P k HP n a b Hcut), (changes_weaken _ _ _ _ _ _ _ _ _ H); auto;
      lra.
Qed.

(** * Networks *)

Lemma near_inside f a b x delta :
  continuity_pt f x -> a < b -> a <= x <= b -> 0 < delta ->
  exists y, a < y < b /\ Rabs (f y - f x) < delta.
Proof.
  intros Hf Hab Hx Hdelta.
  destruct (proj1 (continuity_pt_iff f x) Hf _ Hdelta) as (r & Hr & Hnear).
  set (y := (Rmax a (x - r) + Rmin b (x + r)) / 2).
  exists y. split; [|apply Hnear]; unfold y, Rmax, Rmin;
    destruct (Rle_dec a (x - r)), (Rle_dec b (x + r)); try apply Rabs_def1; lra.
Qed.

Lemma polynomial_at_point m g a b : b <= a -> polynomial_on m g (fun x => a <= x <= b).
Proof. exists [g a]. split; [simpl; lia|]. intros. replace x with a by lra. simpl. ring. Qed.

Lemma polynomial_to_ends m g a b :
  continuity g -> polynomial_on m g (fun x => a < x < b) ->
  polynomial_on m g (fun x => a <= x <= b).
Proof.
  intros Hg (p & Hp & E). destruct (Rle_dec b a); [now apply polynomial_at_point|].
  exists p. split; [easy|]. intros x Hx. apply NNPP. intros Hne%Rminus_eq_contra%Rabs_pos_lt.
  pose proof (poly_continuous _ _ (poly_horner p)) as Hpoly.
  destruct (near_inside (fun x => g x - horner p x) a b x (Rabs (g x - horner p x)))
    as (y & Hy & Hnear); [now apply continuity_minus | lra | easy | easy |].
  rewrite (E y) in Hnear by easy. clear - Hnear. by_cases.
Qed.

Lemma joined_are_pieces m g n : forall K a b (X : R -> Prop),
  cut_into n (fun u v => polynomial_on m g (fun x => u <= x <= v)) a b -> (n <= K)%nat ->
  (forall x, X x -> a < x <= b) -> has_pieces K m g X.
Proof.
  assert (Hempty : forall K (X : R -> Prop), (forall x, ~ X x) -> has_pieces K m g X).
  { induction K; [easy|]. intros X HX. exists (fun _ => True).
    repeat split; [|now apply IHK; firstorder].
    exists []. split; [simpl; lia | firstorder]. }
  induction n; intros K a b X Hcut HK HX.
  - apply Hempty. intros x Hx%HX. simpl in Hcut. lra.
  - destruct K; [lia|]. destruct Hcut as (c & Hc & Hfirst & Hcut).
    exists (fun x => x <= c). repeat split; [intros; lra | |].
    + apply (polynomial_on_less _ _ _ _ Hfirst). intros x [Hx%HX ?]. lra.
    + apply (IHn K c b); [easy | lia |]. intros x [Hx%HX ?]. lra.
Qed.

Lemma value_continuous g : is_graph (eq Relu) g ->
  forall j, (j < count g)%nat -> continuity (fun x => value g (fun _ => x) j).
Proof.
  intros Hg. refine (graph_induction Hg _ _ _).
  - intros j Hj x. apply (continuity_pt_ext (fun x => x)); [intros; now rewrite value_input|].
    apply derivable_continuous, derivable_id.
  - intros j Hj IH.
    assert (Hargument : continuity (fun x => argument (node_at g j) (value g (fun _ => x)))).
    { unfold argument, parents in *. apply continuity_plus; [now apply continuity_const|].
      induction (edges (node_at g j)) as [|e l IHl]; [now apply continuity_const|].
      apply continuity_plus; [apply continuity_scal, IH; now left | apply IHl; intros; apply IH;
        now right]. }
    intros x. eapply continuity_pt_ext; [intros; symmetry; now apply (value_node Hg)|].
    destruct (node_cases Hg j Hj) as [[_ ->]|[_ <-]]; [apply Hargument|].
    apply (continuity_comp _ relu Hargument relu_continuous).
Qed.

Theorem pieces_of_networks_holds : pieces_of_networks.
Proof.
  intros s l g K Hl Hnet HK. pose proof Hnet as (Hg & _ & Houtputs & _ & Hdepth).
  pose proof (first_output_exists Hg Houtputs) as Hout.
  pose proof (value_continuous g Hg _ Hout : continuity (output1 g)) as Hcontinuous.
  assert (Hjoined : has_joined_pieces K 1 (output1 g)).
  { intros a b Hab.
    assert (exists n, INR n <= INR K /\ cut_into n (affine_between (output1 g)) a b)
      as (n & Hn & Hcut).
    { destruct HK as [HK|HK].
      - destruct (few_pieces_holds l s g a b Hl Hnet Hab) as (n & ? & ?). exists n.
        split; [lra | easy].
      - destruct (cut_for_layers g Hg a b l Hab) as (n & En & Hcut). exists n. split.
        + eapply Rle_trans; [|exact HK]. rewrite En, <- product_const. apply product_le. intros i _.
          pose proof (le_INR _ _ (layer_le_width Hg (S i))).
          pose proof (pos_INR (length (layer g (S i)))). lra.
        + apply (cut_into_weaken _ _ _ _ _ Hcut). intros u v _ _ H.
          apply H; [easy|]. apply level_le_depth in Hout. lia. }
    exists n. split; [now apply INR_le|]. apply (cut_into_weaken _ _ _ _ _ Hcut).
    intros u v _ _ (slope & offset & E). apply polynomial_to_ends; [easy|].
    exists [offset; slope]. split; [easy|]. intros. rewrite E by easy. simpl. ring. }
  repeat split; auto. intros a b.
  destruct (Hjoined a (Rmax a b) (Rmax_l _ _)) as (n & Hn & Hcut).
  apply (joined_are_pieces _ _ _ _ _ _ _ Hcut Hn). intros. by_cases.
Qed.
