(** Binary fractions. *)

From Exactnet Require Export Basics.Elementary.

Lemma bit_range b : 0 <= bit b <= 1.
Proof. destruct b; simpl; lra. Qed.

Lemma fraction_one t : fraction t 1 = bit (t O) / 2.
Proof. unfold fraction. simpl. field. Qed.

Lemma fraction_split t a b : fraction t (a + b) = fraction t a + fraction (from a t) b / 2 ^ a.
Proof.
  unfold fraction. rewrite sum_split. f_equal.
  unfold Rdiv at 2.
  rewrite Rmult_comm, <- sum_scale.
  apply sum_ext. intros i _.
  rewrite <- Nat.add_succ_r, pow_add. unfold from. field.
  split; apply Rgt_not_eq, two_pow_pos.
Qed.

(** 2^n times a fraction of n bits is an integer below 2^n. *)
Lemma fraction_scaled t n : exists k, (k < 2 ^ n)%nat /\ 2 ^ n * fraction t n = INR k.
Proof.
  induction n as [|n (k & Hk & E)]; [exists O; unfold fraction; simpl; split; [lia | ring]|].
  exists (2 * k + Nat.b2n (t n))%nat.
  split; [destruct (t n); simpl; lia|].
  rewrite plus_INR, mult_INR, <- E.
  unfold fraction. pose proof (two_pow_pos n).
  simpl sum. destruct (t n); simpl; field; lra.
Qed.

Lemma fraction_range t n : 0 <= fraction t n <= 1 - / 2 ^ n.
Proof.
  destruct (fraction_scaled t n) as (k & Hk%INR_gap & E).
  rewrite INR_two_pow in Hk.
  pose proof (two_pow_pos n). pose proof (pos_INR k).
  assert (2 ^ n * / 2 ^ n = 1) by (field; lra). split; nra.
Qed.

Lemma fraction_below_1 t n : 0 <= fraction t n < 1.
Proof.
  pose proof (fraction_range t n).
  pose proof (Rinv_0_lt_compat _ (two_pow_pos n)).
  lra.
Qed.

(** Shifting by a bits and taking the floor leaves the first a bits. *)
Lemma floor_fraction t a n : (a <= n)%nat -> floor (2 ^ a * fraction t n) = 2 ^ a * fraction t a.
Proof.
  intros Hle.
  replace n with (a + (n - a))%nat by lia.
  rewrite fraction_split.
  destruct (fraction_scaled t a) as (k & _ & E).
  rewrite E. apply floor_nat.
  pose proof (fraction_below_1 (from a t) (n - a)).
  pose proof (two_pow_pos a).
  replace (2 ^ a * _) with (INR k + fraction (from a t) (n - a)) by (rewrite <- E; field; lra).
  lra.
Qed.

(** Equation (3), corrected. *)
Lemma block_formula t N J n :
  (n < N)%nat ->
  floor (2 ^ (S n * J) * fraction t (N * J)) / 2 ^ J - floor (2 ^ (n * J) * fraction t (N * J))
  = fraction (from (n * J) t) J.
Proof.
  intros Hn. rewrite !floor_fraction by nia.
  replace (S n * J)%nat with (n * J + J)%nat by ring.
  rewrite fraction_split, pow_add.
  field. split; apply Rgt_not_eq, two_pow_pos.
Qed.

Theorem floor_relu_equation_3_holds : floor_relu_equation_3.
Proof.
  intros N J HN HJ formula.
  split; [intros; now apply block_formula|].
  (* For the first block of a string of ones, the printed formula is 2^J times too large. *)
  exists (fun _ => true), O. split; [lia|]. unfold formula.
  rewrite !floor_fraction, Nat.mul_1_l by nia. unfold from.
  change (fraction _ (0 * J)) with 0. simpl (2 ^ (0 * J)).
  destruct J as [|J]; [lia|].
  assert (1 / 2 <= fraction (fun _ => true) (S J)).
  { rewrite (fraction_split _ 1 J), fraction_one.
    pose proof (fraction_below_1 (from 1 (fun _ => true)) J).
    simpl. lra. }
  pose proof (two_pow_ge_1 J). simpl (2 ^ S J). nra.
Qed.

(** The binary digits of y in [0,1]. Those of 1 are all ones, so that its code does not wrap. *)
Fixpoint digits (y : R) (i : nat) : bool :=
  let first := if Rle_dec (1 / 2) y then true else false in
  match i with O => first | S i => digits (2 * y - bit first) i end.

Lemma digits_close n : forall y, 0 <= y <= 1 -> 0 <= y - fraction (digits y) n <= / 2 ^ n.
Proof.
  induction n; intros y Hy; [unfold fraction; simpl; lra|].
  rewrite (fraction_split _ 1 n), fraction_one.
  change (from 1 (digits y)) with (digits (2 * y - bit (digits y O))).
  assert (Hrest : 0 <= 2 * y - bit (digits y O) <= 1).
  { simpl. destruct (Rle_dec (1 / 2) y); simpl; lra. }
  apply IHn in Hrest. simpl pow. rewrite Rinv_mult. lra.
Qed.
