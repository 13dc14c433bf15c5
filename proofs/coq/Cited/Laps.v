(** The sawtooth maps each of its 2^k laps affinely onto [0,1]. *)

From Exactnet Require Export Basics.Calculus.

Lemma sawtooth_continuous k : continuity (sawtooth k).
Proof.
  induction k; [change (continuity (fun x => x)); continuity|].
  change (continuity (fun x => 1 - Rabs (2 * sawtooth k x - 1))).
  continuity.
Qed.
#[export] Hint Resolve sawtooth_continuous : continuity.

Lemma sawtooth_S k x : sawtooth (S k) x = tent (sawtooth k x).
Proof. reflexivity. Qed.

Lemma sawtooth_range k x : 0 <= x <= 1 -> 0 <= sawtooth k x <= 1.
Proof.
  intros Hx. induction k; [easy|].
  rewrite sawtooth_S. unfold tent. by_cases.
Qed.

Theorem sawtooth_laps_holds : sawtooth_laps.
Proof.
  intros k. induction k; intros j y Hj Hy.
  { replace j with O by (simpl in Hj; lia). simpl. field. }
  (* Lap j is one half of lap j/2 of the previous iterate. *)
  rewrite sawtooth_S. pose proof (two_pow_pos k). simpl in Hj.
  destruct (Nat.Even_or_Odd j) as [[i ->]|[i ->]].
  - replace (_ / _) with ((INR i + y / 2) / 2 ^ k) by (rewrite mult_INR; simpl; field; lra).
    rewrite IHk, Nat.even_mul by (lia || lra).
    unfold tent.
    destruct (Nat.even i); simpl; by_cases.
  - replace (_ / _) with ((INR i + (1 + y) / 2) / 2 ^ k)
      by (rewrite plus_INR, mult_INR; simpl; field; lra).
    rewrite IHk, Nat.even_add, Nat.even_mul by (lia || lra).
    unfold tent. destruct (Nat.even i); simpl; by_cases.
Qed.

(** Lap j runs from joint j to joint j + 1. *)
Definition joint (k j : nat) : R := INR j / 2 ^ k.

Lemma joint_first k : joint k 0 = 0.
Proof. apply Rmult_0_l. Qed.

Lemma joint_last k : joint k (2 ^ k) = 1.
Proof.
  unfold joint. rewrite INR_two_pow.
  apply Rinv_r, Rgt_not_eq, two_pow_pos.
Qed.

Lemma joint_next k j : joint k (S j) = joint k j + / 2 ^ k.
Proof. unfold joint. rewrite S_INR. lra. Qed.

Lemma joint_order k j : (j < 2 ^ k)%nat -> 0 <= joint k j < joint k (S j) /\ joint k (S j) <= 1.
Proof.
  intros Hj%INR_gap.
  rewrite INR_two_pow in Hj.
  pose proof (two_pow_pos k) as HK.
  repeat split.
  - apply div_nonneg; [apply pos_INR | easy].
  - rewrite joint_next. apply Rinv_0_lt_compat in HK. lra.
  - apply div_le; rewrite ?S_INR; lra.
Qed.

Lemma integral_affine f u v a b :
  continuity f -> u <> 0 -> integral (fun x => f (u * x + v)) a b
  = integral f 0 (u * b + v) / u - integral f 0 (u * a + v) / u.
Proof.
  intros Hf Hu.
  apply (integral_derive (fun x => integral f 0 (u * x + v) / u)); [continuity|].
  intros x. eapply derive_eq.
  - apply (derive_mult (fun x => integral f 0 (u * x + v))); [|apply derive_const].
    apply (derive_comp (integral f 0) _ _ _ u (primitive_derive f 0 _ Hf)).
    auto_derive; [easy | ring].
  - simpl. now field.
Qed.

Lemma lap_integral f k j :
  continuity f -> (j < 2 ^ k)%nat ->
  integral (fun x => f (sawtooth k x)) (joint k j) (joint k (S j)) = integral f 0 1 / 2 ^ k.
Proof.
  intros Hf Hj.
  pose proof (two_pow_pos k) as HK.
  pose proof (joint_order k j Hj).
  assert (Eleft : 2 ^ k * joint k j = INR j) by (unfold joint; field; lra).
  assert (Eright : 2 ^ k * joint k (S j) = INR j + 1) by (unfold joint; rewrite S_INR; field; lra).
  assert (Elap : forall x, joint k j < x < joint k (S j) ->
            sawtooth k x = if Nat.even j then 2 ^ k * x + - INR j else - 2 ^ k * x + (INR j + 1)).
  { intros x Hx.
    replace x with ((INR j + (2 ^ k * x - INR j)) / 2 ^ k) at 1 by (field; lra).
    rewrite sawtooth_laps_holds by (easy || nra).
    destruct (Nat.even j); ring. }
  destruct (Nat.even j).
  all: erewrite integral_ext; [|lra | intros x Hx; rewrite (Elap x Hx); reflexivity].
  all: rewrite integral_affine by (easy || lra).
  - replace (_ + _) with 1 by lra.
    replace (_ + _) with 0 by lra.
    rewrite integral_point. lra.
  - replace (_ + _) with 0 by lra.
    replace (_ + _) with 1 by lra.
    rewrite integral_point. field. lra.
Qed.
