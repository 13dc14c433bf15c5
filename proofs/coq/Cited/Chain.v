(** descartes-oscillation, part 1: k copies of a block that computes the tent map are the
    sawtooth. *)

From Exactnet Require Import Networks.Graphs Cited.Laps.

Lemma filter_map_swap {A B} (f : A -> B) p l : filter p (map f l)
  = map f (filter (fun a => p (f a)) l).
Proof.
  induction l as [|a l IH]; simpl; [easy|].
  rewrite IH. now destruct (p (f a)).
Qed.

Lemma filter_none {A} (p : A -> bool) l : (forall a, In a l -> p a = false) -> filter p l = [].
Proof. induction l; simpl; intros H; [easy|]. rewrite H; auto. Qed.

Lemma seq_offset k n : forall start, seq (k + start) n = map (Nat.add k) (seq start n).
Proof. induction n; intros start; simpl; [easy|]. now rewrite <- IHn, Nat.add_succ_r. Qed.

Definition one_to_one (g : graph) :=
  is_graph (eq Relu) g /\ inputs g = 1%nat /\ length (outputs g) = 1%nat.

Section Followed.
  Variables g block : graph.
  Hypotheses (Hg : one_to_one g) (Hblock : one_to_one block).
  Let both := followed_by g block.
  Let offset := length (nodes g).

  (** The number in [both] of a node of the block. *)
  Let renumber j := match j with O => hd O (outputs g) | _ => (offset + j)%nat end.

  Lemma in_own_numbers h j : one_to_one h -> In j (numbers h) <-> (1 <= j <= length (nodes h))%nat.
  Proof. intros (_ & E & _). rewrite in_numbers. unfold count. lia. Qed.

  Lemma own_output h : one_to_one h -> (hd O (outputs h) <= length (nodes h))%nat.
  Proof.
    intros (Hh & E & H%(first_output_exists Hh)).
    unfold count in H. lia.
  Qed.

  Lemma both_count : count both = (1 + offset + length (nodes block))%nat.
  Proof. unfold count. simpl. now rewrite app_length, map_length. Qed.

  Lemma both_numbers : numbers both = numbers g ++ map (Nat.add offset) (numbers block).
  Proof.
    unfold numbers.
    destruct Hg as (_ & -> & _), Hblock as (_ & -> & _).
    cbn [both followed_by inputs nodes].
    now rewrite app_length, map_length, seq_app, <- seq_offset, Nat.add_comm.
  Qed.

  Lemma both_cases j :
    In j (numbers both) -> In j (numbers g) \/ exists i, (offset + i)%nat = j /\
      In i (numbers block).
  Proof. now rewrite both_numbers, in_app_iff, in_map_iff. Qed.

  Lemma old_node j : In j (numbers g) -> node_at both j = node_at g j.
  Proof.
    intros Hj%(in_own_numbers _ _ Hg).
    unfold node_at. destruct Hg as (_ & -> & _).
    apply app_nth1. simpl. lia.
  Qed.

  Lemma new_node j :
    In j (numbers block) ->
    node_at both (offset + j) = let n := node_at block j in
      Build_node (kind n) (bias n) (map (fun e => (renumber (fst e), snd e)) (edges n)).
  Proof.
    intros Hj%(in_own_numbers _ _ Hblock).
    unfold node_at.
    destruct Hblock as (_ & -> & _).
    cbn [both followed_by inputs nodes].
    rewrite app_nth2 by (fold offset; lia).
    replace (_ - _ - _)%nat with (j - 1)%nat by (fold offset; lia).
    apply (map_nth
      (fun n => Build_node (kind n) (bias n) (map (fun e => (renumber (fst e), snd e)) (edges n)))
                   (nodes block) (Build_node Identity 0 [])).
  Qed.

  Lemma new_parent j i :
    In j (numbers block) -> In i (parents (node_at both (offset + j))) ->
    exists p, renumber p = i /\ In p (parents (node_at block j)).
  Proof.
    intros Hj. rewrite new_node by easy.
    unfold parents. simpl. rewrite map_map.
    intros (e & E & He)%in_map_iff.
    exists (fst e). auto using in_map.
  Qed.

  Lemma renumber_le j : (renumber j <= offset + j)%nat.
  Proof. pose proof (own_output g Hg). destruct j; simpl; lia. Qed.

  Lemma both_one_to_one : one_to_one both.
  Proof.
    split; [split|easy].
    - intros o [<-|[]]. rewrite both_count.
      pose proof (own_output block Hblock).
      eapply Nat.le_lt_trans; [apply renumber_le | lia].
    - intros j [Hj|(i & <- & Hi)]%both_cases; [rewrite old_node by easy; now apply Hg|].
      split.
      + intros p (p' & <- & Hp%(parent_before (proj1 Hblock) i _ Hi))%(new_parent i p Hi).
        pose proof (renumber_le p'). lia.
      + rewrite new_node by easy. now apply Hblock.
  Qed.

  Lemma both_output x : output1 both x = output1 block (output1 g x).
  Proof.
    destruct both_one_to_one as [Hboth _], Hg as (Hgraph & Einputs & Houtput), Hblock
      as (Hb & Eb & Hbo).
    enough (H : forall j, (j < count block)%nat ->
                  value both (fun _ => x) (renumber j) = value block (fun _ => output1 g x) j).
    { apply H, (first_output_exists Hb Hbo). }
    apply (graph_induction Hb).
    - intros j Hj.
      rewrite (value_input block) by easy.
      replace j with O by lia.
      eapply (prefix_agrees g both); eauto using (first_output_exists Hgraph).
      reflexivity.
    - intros j Hj IH.
      replace (renumber j) with (offset + j)%nat
        by (apply in_numbers in Hj; destruct j; [lia | easy]).
      rewrite (value_node Hboth) by (rewrite both_numbers; auto using in_map with datatypes).
      rewrite (value_node Hb), new_node by easy.
      unfold argument. simpl.
      rewrite sum_over_map.
      do 2 f_equal. apply sum_over_ext.
      intros e He. simpl.
      rewrite IH; [easy | now apply in_map].
  Qed.

  Lemma both_actives : actives both = actives g ++ map (Nat.add offset) (actives block).
  Proof.
    unfold actives.
    rewrite both_numbers, filter_app, filter_map_swap.
    f_equal; [|f_equal].
    - apply filter_ext_in. intros. now rewrite old_node.
    - apply filter_ext_in. intros. now rewrite new_node.
  Qed.

  (** The block's nodes go after all k layers of g, each at its own level. *)
  Lemma both_fits k l m :
    fits k m g -> (depth block <= l)%nat -> (width block <= m)%nat -> fits (k + l) m both.
  Proof.
    intros (old & Hlast & Hfirst & Horder & Hwidth) Hdepth Hblockwidth.
    pose proof (proj1 Hblock) as Hb.
    assert (count g = S offset /\ count block = S (length (nodes block))) as [Eg Eb].
    { unfold count.
      destruct Hg as (_ & -> & _), Hblock as (_ & -> & _).
      easy. }
    pose (place j := if j <=? offset then old j else (k + level block (j - offset))%nat).
    assert (Eold : forall j, (j < count g)%nat -> place j = old j).
    { intros j Hj. unfold place.
      destruct (Nat.leb_spec j offset); lia. }
    assert (Enew : forall j, (1 <= j)%nat -> place (offset + j)%nat = (k + level block j)%nat).
    { intros j Hj. unfold place.
      destruct (Nat.leb_spec (offset + j) offset); [lia|].
      do 2 f_equal. lia. }
    assert (Hold : forall j, In j (actives g) -> place j = old j /\ (old j <= k)%nat).
    { intros j [Hj%in_numbers _]%filter_In.
      split; [now apply Eold | now apply Hlast]. }
    assert (Hnew : forall j, In j (actives block) ->
                     (place (offset + j) = k + level block j /\ 1 <= level block j)%nat).
    { intros j [Hj Hactive]%filter_In.
      split; [now apply Enew, (in_own_numbers block)|].
      now apply (level_active Hb). }
    exists place. rewrite both_actives, both_count. repeat split.
    - intros j Hj. unfold place. destruct (Nat.leb_spec j offset).
      + specialize (Hlast j). lia.
      + pose proof (level_le_depth block (j - offset)). lia.
    - intros j [Hj|(i & <- & Hi%Hnew)%in_map_iff]%in_app_or; [|lia].
      destruct (Hold j Hj) as [-> _]. auto.
    - intros j i [Hj|(j' & <- & Hj)]%both_cases.
      + rewrite old_node by easy. intros Hi.
        pose proof (parent_before (proj1 Hg) j i Hj Hi).
        rewrite !Eold by lia. auto.
      + intros (p & <- & Hp%(level_parent Hb j' _ Hj))%(new_parent j' i Hj).
        rewrite Enew, new_node by (easy || now apply (in_own_numbers block)).
        change (is_active _) with (is_active (node_at block j')).
        pose proof (own_output g Hg) as Hout.
        fold offset in Hout.
        destruct p; cbn [renumber].
        * rewrite Eold by lia.
          specialize (Hlast (hd O (outputs g))). lia.
        * rewrite Enew; lia.
    - (* A layer holds nodes of g alone, or of the block alone. *)
      intros i.
      rewrite filter_app, filter_map_swap, app_length, map_length.
      destruct (Nat.le_gt_cases i k).
      + rewrite (filter_none _ (actives block)), Nat.add_0_r
          by (intros j Hj%Hnew; apply Nat.eqb_neq; lia).
        rewrite (filter_ext_in _ (fun j => old j =? i)); [easy|].
        now intros j [-> _]%Hold.
      + rewrite (filter_none _ (actives g)) by (intros j Hj%Hold; apply Nat.eqb_neq; lia).
        rewrite (filter_ext_in _ (fun j => level block j =? i - k)).
        * apply Nat.le_trans with (width block); [apply (layer_le_width Hb) | easy].
        * intros j Hj%Hnew. apply Bool.eq_true_iff_eq.
          rewrite !Nat.eqb_eq. lia.
  Qed.
End Followed.

Theorem descartes_chain_holds : descartes_chain.
Proof.
  intros block k (Hgraph & Hinputs & Houtputs & _ & Hdepth) Hwidth Htent.
  assert (Hblock : one_to_one block) by easy.
  enough (one_to_one (chain k block) /\ fits (2 * k) 2 (chain k block) /\
          forall x, 0 <= x <= 1 -> output1 (chain k block) x = sawtooth k x) as [[? _] ?] by auto.
  induction k as [|k (Hchain & Hfits & Houtput)].
  - split; [|split; [|easy]].
    + split; [split|]; try easy. intros o [<-|[]]. apply le_n.
    + exists (fun _ => O). simpl. repeat split; auto; easy.
  - change (chain (S k) block) with (followed_by (chain k block) block).
    split; [|split].
    + now apply both_one_to_one.
    + replace (2 * S k)%nat with (2 * k + 2)%nat by lia.
      now apply both_fits.
    + intros x Hx.
      rewrite both_output, Houtput by easy.
      now apply Htent, sawtooth_range.
Qed.
