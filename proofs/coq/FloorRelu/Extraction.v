(** extraction-induction: Lemmas 3.1 and 3.2, Proposition 2.2, and the remark on VC-dimension.

    Each [relu] and [floor] below is one neuron of the paper's recipe. *)

From Exactnet Require Export Networks.Layers FloorRelu.Bits.

(** * The recipe *)

Definition carry (layers : nat) (z : R) : R := Nat.iter layers relu z.

Definition head (J : nat) (s : R) (k : nat) : R := floor (2 ^ (S k * J) * s).
Definition block (J : nat) (s : R) (k : nat) : R :=
  relu (head J s k / 2 ^ J - match k with O => 0 | S k => head J s k end).
Definition window (delta x : R) : R := relu (relu x - relu ((x + delta - 1) / delta)).
Definition select (N J : nat) (s n : R) : R :=
  sum N (fun k => window (/ 2 ^ (N * J)) (block J s k + (INR k + 1) - relu (relu n))).

Definition quotient (J : nat) (m : R) : R := floor ((m - 1) / INR J).
Definition next_string (N J : nat) (s m : R) : R :=
  relu (select N J (relu (relu s)) (relu (quotient J m + 1))).
Definition next_index (J : nat) (m : R) : R :=
  relu (carry 4 (relu (relu m - quotient J m * INR J))).

(** The extractor for N^(l+1) bits. *)
Fixpoint extract (N l : nat) (s m : R) : R :=
  match l with
  | O => 2 * select N 1 s m
  | S l' => extract N l' (next_string N (N ^ l) s m) (next_index (N ^ l) m)
  end.

Definition fit (N L : nat) (s m : R) : R := extract N (L - 1) (relu s) (relu m).

(** * What it computes *)

Lemma carry_id k z : 0 <= z -> carry k z = z.
Proof.
  intros Hz. induction k; [easy|]. simpl.
  rewrite IHk. now apply relu_id.
Qed.

Lemma block_correct t N J k :
  (k < N)%nat -> block J (fraction t (N * J)) k = fraction (from (k * J) t) J.
Proof.
  intros Hk.
  rewrite <- (relu_id (fraction _ J)) by apply fraction_below_1.
  rewrite <- (block_formula t N J k Hk). destruct k; [|easy].
  (* The first block needs no neuron for floor s, which is 0. *)
  rewrite (floor_fraction t (0 * J)) by lia.
  unfold block. do 2 f_equal.
  unfold fraction. simpl. ring.
Qed.

Lemma window_open delta x : 0 < delta -> 0 <= x <= 1 - delta -> window delta x = x.
Proof.
  intros Hdelta Hx. unfold window.
  rewrite (relu_zero (_ / _)) by (apply div_le; lra).
  by_cases.
Qed.

Lemma window_shut delta x : 0 < delta <= 1 -> x <= 0 \/ 1 <= x -> window delta x = 0.
Proof.
  intros Hdelta Hx. apply relu_zero. destruct Hx; [by_cases|].
  assert (x <= (x + delta - 1) / delta) by (apply le_div; nra).
  by_cases.
Qed.

Theorem select_correct t N J n :
  (n < N)%nat -> select N J (fraction t (N * J)) (INR n + 1) = fraction (from (n * J) t) J.
Proof.
  intros Hn. unfold select.
  pose proof (pos_INR n).
  rewrite !(relu_id (INR n + 1)) by lra.
  assert (Hdelta : 0 < / 2 ^ (N * J) <= / 2 ^ J).
  { split; [apply Rinv_0_lt_compat, two_pow_pos|].
    apply Rinv_le_contravar; [apply two_pow_pos | apply Rle_pow; [lra | nia]]. }
  rewrite (sum_single _ _ n Hn).
  - rewrite block_correct by easy.
    pose proof (fraction_range (from (n * J) t) J).
    rewrite window_open; lra.
  - (* Every other block is shifted by a nonzero integer, and so out of the window. *)
    intros k Hk Hne.
    rewrite block_correct by easy.
    pose proof (fraction_range (from (k * J) t) J).
    apply window_shut; [lra|].
    apply Nat.lt_gt_cases in Hne as [Hne%INR_gap|Hne%INR_gap]; lra.
Qed.

Lemma quotient_correct J q r : (r < J)%nat -> quotient J (INR (q * J + r) + 1) = INR q.
Proof.
  intros Hr%lt_INR. pose proof (pos_INR r).
  apply floor_nat. rewrite plus_INR, mult_INR.
  split; [apply le_div | apply Rlt_div_l]; lra.
Qed.

Lemma next_string_correct t N J q r :
  (q < N)%nat -> (r < J)%nat ->
  next_string N J (fraction t (N * J)) (INR (q * J + r) + 1) = fraction (from (q * J) t) J.
Proof.
  intros Hq Hr. unfold next_string.
  rewrite quotient_correct by easy.
  pose proof (pos_INR q).
  rewrite !(relu_id (fraction _ _)), (relu_id (INR q + 1)) by (lra || apply fraction_below_1).
  rewrite select_correct by easy.
  apply relu_id, fraction_below_1.
Qed.

Lemma next_index_correct J q r : (r < J)%nat -> next_index J (INR (q * J + r) + 1) = INR r + 1.
Proof.
  intros Hr. unfold next_index.
  rewrite quotient_correct by easy.
  pose proof (pos_INR (q * J + r)).
  pose proof (pos_INR r).
  rewrite (relu_id (_ + 1)) by lra.
  replace (_ - _) with (INR r + 1) by (rewrite plus_INR, mult_INR; ring).
  apply (carry_id 6). lra.
Qed.

Theorem extract_correct N l : forall t m,
  (m < N ^ S l)%nat -> extract N l (fraction t (N ^ S l)) (INR m + 1) = bit (t m).
Proof.
  induction l; intros t m Hm.
  - simpl in *.
    rewrite select_correct, fraction_one by lia.
    unfold from.
    rewrite Nat.add_0_r, Nat.mul_1_r. field.
  - (* Bit qJ + r of the string is bit r of block q. *)
    cbn [extract].
    change (N ^ S (S l))%nat with (N * N ^ S l)%nat in *.
    set (J := (N ^ S l)%nat) in *.
    assert (exists q r, m = q * J + r /\ r < J)%nat as (q & r & -> & Hr).
    { exists (m / J)%nat, (m mod J).
      pose proof (Nat.div_mod_eq m J).
      pose proof (Nat.mod_upper_bound m J). nia. }
    rewrite next_string_correct, next_index_correct by nia.
    apply (IHl (from (q * J) t) r Hr).
Qed.

Lemma fit_correct N L t m :
  (1 <= L)%nat -> (m < N ^ L)%nat -> fit N L (fraction t (N ^ L)) (INR m + 1) = bit (t m).
Proof.
  intros HL Hm. destruct L as [|l]; [lia|].
  unfold fit. pose proof (pos_INR m).
  rewrite !relu_id by (lra || apply fraction_below_1).
  replace (S l - 1)%nat with l by lia.
  now apply extract_correct.
Qed.

(** * Its layers *)

Section Sizes.
  Context {X : Type}.
  Implicit Types s n m z : X -> R.
  Notation reaches := (reaches [Relu; Floor]).

  Lemma carry_layers k z : reaches 1 k [z] [fun x => carry k (z x)].
  Proof.
    induction k; [simpl; read_out|].
    rewrite <- (Nat.add_1_r k) at 1.
    apply (reaches_then _ _ _ _ _ _ _ IHk).
    next_layer [fun x => relu (carry k (z x))]. read_out.
  Qed.

  Lemma select_layers N J s n :
    (1 <= N)%nat -> reaches (2 * N) 4 [s; n] [fun x => select N J (s x) (n x)].
  Proof.
    intros HN. unfold select, window.
    set (delta := / 2 ^ (N * J)).
    pose (shifted k x := block J (s x) k + (INR k + 1) - relu (relu (n x))).
    next_layer ((fun x => relu (n x)) :: map (fun k x => floor (2 ^ (S k * J) * s x)) (seq 0 N)).
    apply (reaches_layer _
      ((fun x => relu (relu (n x))) :: map (fun k x => block J (s x) k) (seq 0 N))).
    { count_entries. }
    { unfold block. neurons. destruct i as [|i]; [affine|].
      assert (i < N)%nat by lia. from_previous. }
    apply (reaches_layer _ (map (fun k x => relu (shifted k x)) (seq 0 N) ++
                            map (fun k x => relu ((shifted k x + delta - 1) / delta)) (seq 0 N))).
    { count_entries. }
    { unfold shifted. neurons. }
    next_layer (map
      (fun k x => relu (relu (shifted k x) - relu ((shifted k x + delta - 1) / delta)))
                    (seq 0 N)).
    read_out.
  Qed.

  Lemma stage_layers N J s m :
    (1 <= N)%nat ->
    reaches (2 * N + 1) 7 [s; m] [fun x => next_string N J (s x) (m x);
      fun x => next_index J (m x)].
  Proof.
    intros HN.
    (* Two layers find the number of the block, and the index within it. *)
    next_layer [fun x => relu (s x); fun x => floor ((m x - 1) / INR J); fun x => relu (m x)].
    next_layer [fun x => relu (relu (s x)); fun x => relu (quotient J (m x) + 1);
                fun x => relu (relu (m x) - quotient J (m x) * INR J)].
    (* Four select that block, with the index carried beside it. *)
    eapply (reaches_then _ _ _ 4 1).
    { apply reaches_beside; eapply reaches_from.
      - now apply (select_layers N J (fun x => relu (relu (s x)))
          (fun x => relu (quotient J (m x) + 1))).
      - read_out.
      - apply (carry_layers 4 (fun x => relu (relu (m x) - quotient J (m x) * INR J))).
      - read_out. }
    (* One hands both on. *)
    unfold next_string, next_index. eexists.
    split; [|split; [|apply spans_incl, incl_refl]].
    - count_entries.
    - cbn [app]. neurons.
  Qed.

  Lemma extract_layers N l : (1 <= N)%nat -> forall s m,
    reaches (2 * N + 1) (7 * l + 4) [s; m] [fun x => extract N l (s x) (m x)].
  Proof.
    intros HN. induction l; intros s m; cbn [extract].
    - apply (reaches_wider _ (2 * N)); [|lia].
      apply (reaches_to _ _ _ _ _ _ (select_layers N 1 s m HN)).
      read_out.
    - replace (7 * S l + 4)%nat with (7 + (7 * l + 4))%nat by lia.
      apply (reaches_then _ _ _ _ _ _ _ (stage_layers N (N ^ S l) s m HN)), IHl.
  Qed.

  Lemma fit_layers N L (string : R) m :
    (1 <= N)%nat -> (1 <= L)%nat ->
      reaches (2 * N + 1) (7 * L - 2) [m] [fun x => fit N L string (m x)].
  Proof.
    intros HN HL.
    replace (7 * L - 2)%nat with (S (7 * (L - 1) + 4)) by lia.
    next_layer [fun _ : X => relu string; fun x => relu (m x)].
    now apply (extract_layers N (L - 1) HN (fun _ => relu string)).
  Qed.
End Sizes.

(** * The theorems *)

Theorem floor_relu_lemma_3_1_holds : floor_relu_lemma_3_1.
Proof.
  intros N J HN.
  destruct (realise _ _ _ _ _ (select_layers N J fst snd HN)) as (net & Hnet & _ & Erun).
  exists net. split; [easy|]. intros t n Hn.
  rewrite <- (select_correct t N J n Hn).
  apply (Erun (_, _)).
Qed.

Theorem floor_relu_lemma_3_2_holds : floor_relu_lemma_3_2.
Proof.
  intros N [|l] HN HL; [lia|].
  replace (7 * S l - 3)%nat with (7 * l + 4)%nat by lia.
  destruct (realise _ _ _ _ _ (extract_layers N l HN fst snd)) as (net & Hnet & _ & Erun).
  exists net. split; [easy|]. intros t m Hm.
  rewrite <- (extract_correct N l t m Hm).
  apply (Erun (_, _)).
Qed.

Theorem floor_relu_vc_dimension_holds : floor_relu_vc_dimension.
Proof.
  intros N L HN HL.
  destruct (floor_relu_lemma_3_2_holds N L HN HL) as (net & (Hshape & Hdepth & Hlayers) & Erun).
  (* One more layer holds the string as a bias, and carries m. *)
  exists [0], [(Relu, (0, [1]))], (hidden net), (readout net).
  intros t. split.
  - split; [|split]; cbn [hidden readout].
    + split; [|easy]. now intros n [<-|[<-|[]]].
    + cbn [length]. lia.
    + intros l [<-|Hl]; [|auto].
      split; [simpl; lia|].
      intros n [<-|[<-|[]]]; now left.
  - intros m Hm. rewrite <- (Erun t m Hm).
    unfold run. cbn [hidden readout fold_left].
    replace (run_layer [INR m + 1] _) with [fraction t (N ^ L); INR m + 1]; [easy|].
    pose proof (fraction_below_1 t (N ^ L)).
    pose proof (pos_INR m).
    unfold run_layer, affine. simpl.
    rewrite !relu_id by lra.
    repeat (f_equal; try ring).
Qed.

Theorem floor_relu_proposition_2_2_holds : floor_relu_proposition_2_2.
Proof.
  intros N L t HN HL.
  destruct (floor_relu_vc_dimension_holds N L HN HL) as (weights & others & later & last & H).
  eexists. apply (H t).
Qed.
