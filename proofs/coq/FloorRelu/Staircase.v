(** The network of Theorem 2.1: find the cell of x, and read the word that is stored for it. *)

From Exactnet Require Export Cited.SampledSteps FloorRelu.Extraction.

(** * The recipe *)

Definition cell_index (M : nat) (x : R) : R := floor (INR M - 1 - relu (INR M - 1 - INR M * x)).
Definition position (d M : nat) (x : point) : R :=
  1 + sum d (fun i => cell_index M (x i) * INR M ^ i).

Section Rounds.
  (** There are N^levels cells. String i holds bit i of each cell's word of B bits. *)
  Variables (N levels B : nat) (string : nat -> R).

  Fixpoint position_after (r : nat) (m : R) : R :=
    match r with O => m | S r => relu (carry (7 * levels - 2) (position_after r m)) end.

  (** Each round reads N bits of the word, and adds them to a running total. *)
  Fixpoint total_after (r : nat) (m : R) : R :=
    match r with
    | O => 0
    | S r => relu (carry (7 * levels - 2) (total_after r m) +
                   sum N (fun j => 2 ^ B / 2 ^ S (r * N + j) *
                                   fit N levels (string (r * N + j)) (position_after r m)))
    end.
End Rounds.

Definition staircase (d N L : nat) (string : nat -> R) (offset scale : R) (x : point) : R :=
  offset + scale * total_after N (d * L) (N * L) string L (relu (position d (N ^ L) x)).

(** * What it computes *)

Lemma cell_index_correct M x : (1 <= M)%nat -> 0 <= x <= 1 -> cell_index M x = INR (cell M x).
Proof.
  intros HM Hx.
  destruct (cell_cases M x HM Hx) as [Hlt%INR_gap Hcell].
  apply floor_nat.
  destruct Hcell as [Hcell|[-> Hcell]]; by_cases.
Qed.

(** The digits of a cell's number in base M are its indices. *)
Fixpoint digit (M number i : nat) : nat :=
  match i with O => number mod M | S i => digit M (number / M) i end.

Lemma digit_range M i : (1 <= M)%nat -> forall number, (digit M number i < M)%nat.
Proof. intros HM. induction i; intros; [apply Nat.mod_upper_bound; lia | apply IHi]. Qed.

Lemma cell_number M d : forall index, (forall i, (i < d)%nat -> (index i < M)%nat) ->
  exists number, (number < M ^ d)%nat /\ INR number = sum d (fun i => INR (index i) * INR M ^ i) /\
                 forall i, (i < d)%nat -> digit M number i = index i.
Proof.
  induction d; intros index Hindex; [exists O; simpl; repeat split; intros; lia|].
  destruct (IHd (fun i => index (S i))) as (rest & Hrest & Erest & Hdigits).
  { intros. apply Hindex. lia. }
  assert (Hfirst : (index O < M)%nat) by (apply Hindex; lia).
  exists (index O + rest * M)%nat. split; [simpl; nia|]. split.
  - rewrite sum_first, plus_INR, mult_INR, Erest, Rmult_comm, <- sum_scale.
    f_equal; [simpl; ring | apply sum_ext; intros; simpl; ring].
  - intros [|i] Hi; simpl.
    + rewrite Nat.mod_add, Nat.mod_small; lia.
    + rewrite Nat.div_add, Nat.div_small by lia. apply Hdigits. lia.
Qed.

Lemma position_after_correct levels r m : 0 <= m -> position_after levels r m = m.
Proof.
  intros Hm. induction r; [easy|].
  cbn [position_after].
  now rewrite IHr, carry_id, relu_id.
Qed.

Lemma total_after_correct N levels B (word : nat -> nat -> bool) number r :
  (1 <= levels)%nat -> (number < N ^ levels)%nat ->
  total_after N levels B (fun i => fraction (fun c => word c i) (N ^ levels)) r (INR number + 1)
  = 2 ^ B * fraction (word number) (r * N).
Proof.
  intros Hlevels Hnumber. pose proof (pos_INR number).
  assert (Hpos : forall n, 0 <= 2 ^ B * fraction (word number) n).
  { intros n. pose proof (two_pow_pos B).
    pose proof (fraction_below_1 (word number) n).
    nra. }
  induction r; [unfold fraction; simpl; ring|].
  cbn [total_after].
  rewrite IHr, carry_id, position_after_correct by (easy || lra).
  rewrite <- (relu_id _ (Hpos (S r * N)%nat)). f_equal.
  replace (S r * N)%nat with (r * N + N)%nat by ring.
  unfold fraction at 3.
  rewrite sum_split, Rmult_plus_distr_l.
  f_equal.
  rewrite <- sum_scale. apply sum_ext.
  intros j _. rewrite fit_correct by easy.
  unfold Rdiv. ring.
Qed.

Theorem staircase_correct d N L (word : nat -> nat -> bool) offset scale x :
  (1 <= d)%nat -> (1 <= N)%nat -> (1 <= L)%nat -> in_cube d 0 1 x ->
  exists number, (number < N ^ (d * L))%nat /\
    (forall i, (i < d)%nat -> digit (N ^ L) number i = cell (N ^ L) (x i)) /\
    staircase d N L (fun i => fraction (fun c => word c i) (N ^ (d * L))) offset scale x
    = offset + scale * (2 ^ (N * L) * fraction (word number) (N * L)).
Proof.
  intros Hd HN HL Hx. pose proof (nat_pow_pos N L HN) as HM.
  destruct (cell_number (N ^ L) d (fun i => cell (N ^ L) (x i)))
    as (number & Hnumber & E & Hdigits).
  { intros i Hi. now apply cell_cases, Hx. }
  rewrite <- Nat.pow_mul_r, Nat.mul_comm in Hnumber.
  exists number. repeat split; auto.
  unfold staircase.
  replace (position d (N ^ L) x) with (INR number + 1).
  - pose proof (pos_INR number).
    rewrite relu_id, total_after_correct, (Nat.mul_comm L) by (lra || nia).
    easy.
  - unfold position. rewrite E, Rplus_comm.
    f_equal. apply sum_ext.
    intros i Hi. rewrite cell_index_correct; auto.
Qed.

(** * Its layers *)

Section Sizes.
  Context {X : Type}.
  Notation reaches := (reaches [Relu; Floor]).

  Lemma rounds_layers N levels B string (m : X -> R) r :
    (1 <= N)%nat -> (1 <= levels)%nat ->
    reaches (2 + N * (2 * N + 1)) (r * (7 * levels - 1)) [m]
      [fun x => position_after levels r (m x); fun x => total_after N levels B string r (m x)].
  Proof.
    intros HN Hlevels. induction r; [simpl; read_out|].
    replace (S r * _)%nat with (r * (7 * levels - 1) + (7 * levels - 2 + 1))%nat by nia.
    apply (reaches_then _ _ _ _ _ _ _ IHr).
    cbn [position_after total_after].
    (* N bit extractors run beside the position and the total. *)
    eapply reaches_then.
    { apply (reaches_beside _ 1 (1 + _)); [|apply (reaches_beside _ 1)].
      - eapply reaches_from;
          [apply (carry_layers _ (fun x => position_after levels r (m x)))|read_out].
      - eapply reaches_from;
          [apply (carry_layers _ (fun x => total_after N levels B string r (m x))) | read_out].
      - apply (reaches_family _ _ _ _ N
                 (fun j x => fit N levels (string (r * N + j)%nat)
                   (position_after levels r (m x)))).
        intros j.
        eapply reaches_from; [now apply fit_layers | read_out]. }
    (* One layer collects them. *)
    eexists.
    split; [|split; [|apply spans_incl, incl_refl]]; [count_entries|].
    cbn [app]. neurons.
  Qed.

  Definition coordinates (d : nat) (at_ : X -> point) := map (fun i x => at_ x i) (seq 0 d).

  Theorem staircase_layers d N L string offset scale (at_ : X -> point) :
    (1 <= d)%nat -> (1 <= N)%nat -> (1 <= L)%nat ->
    reaches (Nat.max d (2 + N * (2 * N + 1))) (3 + L * (7 * (d * L) - 1)) (coordinates d at_)
      [fun x => staircase d N L string offset scale (at_ x)].
  Proof.
    intros Hd HN HL.
    unfold coordinates, staircase, position, cell_index.
    set (M := INR (N ^ L)).
    next_layer (map (fun i x => relu (M - 1 - M * at_ x i)) (seq 0 d)).
    next_layer (map (fun i x => floor (M - 1 - relu (M - 1 - M * at_ x i))) (seq 0 d)).
    next_layer [fun x =>
      relu (1 + sum d (fun i => floor (M - 1 - relu (M - 1 - M * at_ x i)) * M ^ i))].
    eapply reaches_wider; [|apply Nat.le_max_r].
    eapply reaches_to; [apply (rounds_layers N (d * L) (N * L) string); nia | read_out].
  Qed.
End Sizes.

(** * Choosing the words *)

Lemma least_of n (v : nat -> R) :
  exists i, forall j, (j < n)%nat -> v i <= v j.
Proof.
  induction n as [|n [i Hi]]; [exists O; lia|].
  destruct (Rle_dec (v i) (v n)); [exists i | exists n]; intros j Hj.
  all: destruct (Nat.eq_dec j n) as [->|Hne]; [lra|].
  all: assert (v i <= v j) by (apply Hi; lia); lra.
Qed.

(** Words of B bits, between the least and the greatest sample, miss by their gap over 2^B. *)
Lemma quantise n B (sample : nat -> R) :
  exists low high (word : nat -> nat -> bool), forall c, (c < n)%nat ->
  Rabs (sample low + (sample high - sample low) * fraction (word c) B - sample c)
  <= (sample high - sample low) / 2 ^ B.
Proof.
  destruct (least_of n sample) as [low Hlow], (least_of n (fun c => - sample c)) as [high Hhigh].
  set (span := sample high - sample low).
  exists low, high, (fun c => digits ((sample c - sample low) / span)).
  intros c Hc. fold span.
  specialize (Hlow c Hc).
  specialize (Hhigh c Hc). simpl in Hhigh.
  apply Rabs_le_between.
  destruct (Req_dec span 0) as [E|Hne]; [rewrite E; unfold span in E; lra|].
  assert (Hspan : 0 < span) by (unfold span in *; lra).
  assert (Hunit : 0 <= (sample c - sample low) / span <= 1)
    by (apply div_in_unit; unfold span in *; lra).
  apply (digits_close B) in Hunit.
  assert (span * ((sample c - sample low) / span) = sample c - sample low) by (field; lra).
  unfold Rdiv in *. nra.
Qed.

Theorem staircase_close d N L f :
  (1 <= d)%nat -> (1 <= N)%nat -> (1 <= L)%nat ->
  exists string offset scale, forall radius tail near far x,
  / INR N ^ L <= radius -> / 2 ^ (N * L) <= tail ->
  modulus_le d f (sqrt (INR d) * radius) near -> modulus_le d f (sqrt (INR d)) far ->
  in_cube d 0 1 x -> Rabs (staircase d N L string offset scale x - f x) <= near + 2 * far * tail.
Proof.
  intros Hd HN HL. pose proof (nat_pow_pos N L HN) as HM.
  pose (sample c := f (corner (N ^ L) (digit (N ^ L) c))).
  destruct (quantise (N ^ (d * L)) (N * L) sample) as (low & high & word & Hword).
  exists (fun i => fraction (fun c => word c i) (N ^ (d * L))), (sample low),
    ((sample high - sample low) / 2 ^ (N * L)).
  intros radius tail near far x Hradius Htail Hnear Hfar Hx.
  edestruct (staircase_correct d N L word) as (c & Hc & Hdigits & ->); auto.
  (* The stored value is close to the sample at the cell's corner. *)
  specialize (Hword c Hc).
  pose proof (two_pow_pos (N * L)) as Hpow.
  replace (_ / _ * _) with ((sample high - sample low) * fraction (word c) (N * L)) by (field; lra).
  assert (Hgap : Rabs (sample high - sample low) <= far).
  { apply (sampled_steps_slack_holds d f far); auto; apply corner_in_cube; auto using digit_range. }
  assert ((sample high - sample low) / 2 ^ (N * L) <= 2 * far * tail).
  { apply Rabs_le_between in Hgap.
    apply Rinv_0_lt_compat in Hpow. unfold Rdiv.
    nra. }
  (* That sample is close to f x. *)
  destruct (near_corner d (N ^ L) f radius near x (digit (N ^ L) c)) as [_ Hcorner]; auto.
  { apply INR_ge_1 in HM. rewrite <- pow_INR in Hradius.
    assert (INR (N ^ L) * / INR (N ^ L) = 1) by (field; lra).
    nra. }
  fold (sample c) in Hcorner.
  apply Rabs_le_between in Hword, Hcorner.
  apply Rabs_le_between. lra.
Qed.
