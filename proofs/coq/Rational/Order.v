(** The size in Theorem 1.1, part 1, in terms of logarithms. *)

From Coq Require Import ZifyNat.
From Exactnet Require Import Rational.Division.

Lemma binary_digits z : 1 <= z -> exists n, z <= 2 ^ n /\ INR n <= 2 * (1 + ln z).
Proof.
  intros Hz%ln_nonneg.
  exists (least_power 2 z).
  split; [apply least_power_le; [lra | easy]|].
  pose proof ln_lt_2.
  eapply Rle_trans; [apply round_up_lt, div_nonneg; lra|].
  enough (ln z / ln 2 <= 2 * ln z) by lra. apply div_le; nra.
Qed.

Lemma levels_within ratio n : (1 <= n)%nat -> ratio <= 2 ^ n -> (levels ratio <= n)%nat.
Proof.
  intros Hn H. apply levels_le.
  split; [easy|]. pose proof (pow_incr 2 4 n).
  lra.
Qed.

Lemma below_two_pow n l : (n <= l)%nat -> INR n <= 2 ^ l.
Proof.
  intros H. rewrite <- INR_two_pow.
  apply le_INR.
  pose proof (Nat.pow_gt_lin_r 2 l). lia.
Qed.

(** The reciprocal and the last product, where 1/eps <= 2^n. *)
Lemma reciprocal_order k n eps :
  0 < eps -> / eps <= 2 ^ n ->
  (fst (reciprocal_budget false k (eps / 4)) + fst (product_budget (levels (2 ^ (k + 3) / eps)))
   <= 200 * (k + 1) * (k + n + 6) ^ 2)%nat.
Proof.
  intros Heps Hn. pose proof (two_pow_pos k).
  set (T := (k + n + 6)%nat).
  assert (HT : 0 < 2 ^ k / eps <= 2 ^ T / 64).
  { pose proof (Rinv_0_lt_compat _ Heps).
    unfold T. rewrite !pow_add. nra. }
  unfold reciprocal_budget, switch_budget, series_budget, product_budget.
  cbn [fst snd].
  set (N := series_length _ _ _).
  set (m := levels (INR N ^ 2 / _)).
  set (switching := levels (3 * _ / _)).
  set (last := levels (2 ^ _ / _)).
  assert (HN : (N <= 3 * T)%nat).
  { apply Nat.max_lub; [lia|].
    apply least_power_le; [lra|].
    rewrite pow_mult.
    replace (2 / _) with (48 * (2 ^ k / eps)) by (field; lra).
    pose proof (pow_incr 2 ((/ (3 / 4)) ^ 3) T). lra. }
  assert (Hm : (m <= 7 * T)%nat).
  { apply levels_within; [lia|].
    replace (7 * T)%nat with (3 * T + 3 * T + T)%nat by lia.
    rewrite 2!pow_add.
    replace (_ / _) with (INR N * INR N * (6 * (2 ^ k / eps))) by (field; lra).
    apply below_two_pow in HN.
    pose proof (pos_INR N).
    apply Rmult_le_compat; nra. }
  assert (Hswitching : (switching <= T)%nat).
  { apply levels_within; [lia|].
    replace (_ / _) with (24 * (2 ^ k / eps)) by (rewrite pow_add; field; lra).
    lra. }
  assert (Hlast : (last <= T)%nat) by (apply levels_within; [lia|]; rewrite pow_add; lra).
  assert (Hlarge : (6 <= T)%nat) by lia.
  clearbody T N m switching last.
  clear - HN Hm Hswitching Hlast Hlarge.
  assert ((N - 1) / 2 * (2 * m + 1) <= 3 * T * (15 * T))%nat by (apply Nat.mul_le_mono; lia).
  assert ((N - 2) / 2 * (4 * m + 2) <= 3 * T * (29 * T))%nat by (apply Nat.mul_le_mono; lia).
  set (one := (2 * m + 2 + _ + _)%nat).
  assert (T <= T * T)%nat by nia.
  assert (Hone : (one + (6 * switching + 3) + (6 * last + 6) <= 200 * (T * T))%nat) by lia.
  clearbody one. clear - Hone. rewrite Nat.pow_2_r. nia.
Qed.

Lemma weight_le d r s A p :
  of_degree d r p -> (length p <= s)%nat -> 0 <= A -> (forall t, In t p -> Rabs (fst t) <= A) ->
  weight p <= A * INR s * INR r.
Proof.
  intros Hp Hs%le_INR HA Hcoefficients. pose proof (pos_INR r).
  apply Rle_trans with (sum_over p (fun _ => A * INR r)).
  - apply sum_over_le. intros t Ht.
    destruct (Hp t Ht) as [Hdegree _].
    apply Rmult_le_compat; auto using Rabs_pos, pos_INR.
    apply le_INR. unfold monomial in *. lia.
  - rewrite sum_over_const. assert (0 <= A * INR r) by nra. nra.
Qed.

(** A polynomial with gadgets of at most U levels. *)
Lemma polynomial_order d r s p eps U :
  (length p <= s)%nat -> (levels (weight p / eps) <= U)%nat ->
  (fst (polynomial_budget d r p eps) <= s * r * (8 * U) + 2 /\
   fst (polynomial_budget d r p eps) <= s * d * (Nat.log2 r + 1) * (11 * U) + 2)%nat.
Proof.
  intros Hs Hm.
  pose proof (proj1 (proj1 (levels_le _ _) Hm)).
  unfold polynomial_budget. cbn [fst].
  set (m := levels _) in *.
  split; apply Nat.add_le_mono_r; rewrite <- !Nat.mul_assoc; apply Nat.mul_le_mono; auto.
  - eapply Nat.le_trans; [apply Nat.le_min_l | apply Nat.mul_le_mono; lia].
  - eapply Nat.le_trans; [apply Nat.le_min_r|].
    assert (d * (Nat.log2 r * (8 * m + 3)) <= d * (Nat.log2 r * (11 * U)))%nat
      by (repeat apply Nat.mul_le_mono_l; lia).
    assert ((d - 1) * (6 * m + 2) <= d * (11 * U))%nat by (apply Nat.mul_le_mono; lia).
    lia.
Qed.

(** The whole size, where 1/eps <= 2^n and Asr/eps <= 2^c. *)
Lemma division_order eps d k r s A p q n c :
  0 < eps -> 0 <= A -> / eps <= 2 ^ n -> A * INR s * INR r / eps <= 2 ^ c ->
  of_degree d r p -> of_degree d r q -> (length p <= s)%nat -> (length q <= s)%nat ->
  (forall t, In t (p ++ q) -> Rabs (fst t) <= A) ->
  let size := fst (division_budget false d k r r p q eps) in
  let rest := (200 * (k + 1) * (k + n + 6) ^ 2 + 4)%nat in
  (size <= rest + 16 * (s * r * (c + 2 * k + 2)) /\
   size <= rest + 22 * (s * d * (Nat.log2 r + 1) * (c + 2 * k + 2)))%nat.
Proof.
  intros Heps HA Hn Hc Hp Hq Lp Lq Hcoefficients.
  pose proof (two_pow_ge_1 k).
  pose proof (two_pow_pos c).
  assert (Hlevels : forall u e, of_degree d r u -> (length u <= s)%nat -> incl u (p ++ q) ->
            eps / 4 / 2 ^ k / 2 ^ k <= e -> (levels (weight u / e) <= c + 2 * k + 2)%nat).
  { intros u e Hu Lu Hincl He.
    apply levels_within; [lia|].
    apply Rle_div_l in Hc; [|easy].
    assert (0 < eps / 4 / 2 ^ k / 2 ^ k) by (repeat apply Rdiv_lt_0_compat; lra).
    apply div_le; [lra|].
    eapply Rle_trans; [apply (weight_le d r s A); auto|].
    eapply Rle_trans; [|apply Rmult_le_compat_l; [left; apply two_pow_pos | exact He]].
    apply (Rle_trans _ _ _ Hc). right.
    replace (2 * k)%nat with (k + k)%nat by lia.
    rewrite !pow_add. field. lra. }
  destruct (polynomial_order d r s p (eps / 4 / 2 ^ k) (c + 2 * k + 2) Lp).
  { apply Hlevels; auto with datatypes. apply div_le; [lra|].
    assert (0 < eps / 4 / 2 ^ k) by (apply Rdiv_lt_0_compat; lra).
    nra. }
  destruct (polynomial_order d r s q (eps / 4 / 2 ^ k / 2 ^ k) (c + 2 * k + 2) Lq).
  { apply Hlevels; auto with datatypes real. }
  pose proof (reciprocal_order k n eps Heps Hn).
  unfold division_budget. cbn [fst]. lia.
Qed.

Theorem rational_theorem_1_1_part_1_order_holds : rational_theorem_1_1_part_1_order.
Proof.
  exists 14000.
  intros eps d k r s A p q Heps Hr Hs%INR_ge_1 HA Hp Hq Lp Lq Hcoefficients Hdivisible K L M.
  destruct (rational_theorem_1_1_part_1_holds false eps d k r r p q)
    as (g & (Hg & Hd & Ho & Hsize & _) & Hdivides);
    try easy.
  exists g. split; [easy|]. split; [easy|].
  (* Replace the two logarithms by integers. *)
  assert (Hinverse : 1 <= / eps) by (rewrite <- Rinv_1; now apply Rinv_le_contravar).
  pose proof (INR_ge_1 r Hr).
  assert (Hlarge : INR r <= A * INR s * INR r / eps).
  { assert (1 <= A * INR s) by nra. apply le_div; nra. }
  destruct (binary_digits (/ eps) Hinverse) as (n & Hn & HL).
  destruct (binary_digits (A * INR s * INR r / eps)) as (c & Hc & HM); [lra|].
  fold L in HL. fold M in HM.
  assert (HK : 1 <= K) by (pose proof (pos_INR k); unfold K; lra).
  assert (1 <= L) by (apply ln_nonneg in Hinverse; unfold L; lra).
  assert (1 <= M) by (pose proof (ln_nonneg (A * INR s * INR r / eps)); unfold M; lra).
  assert (Hlog : INR (Nat.log2 r + 1) <= 3 * M).
  { enough (Nat.log2 r <= c)%nat as ?%le_INR by (rewrite plus_INR; simpl; lra).
    rewrite <- (Nat.log2_pow2 c) by lia.
    apply Nat.log2_le_mono, INR_le.
    rewrite INR_two_pow. lra. }
  assert (HU : INR (c + 2 * k + 2) <= 4 * K * M).
  { rewrite !plus_INR, mult_INR.
    replace (INR k) with (K - 1) by (unfold K; ring).
    simpl. nra. }
  assert (Hrest : INR (200 * (k + 1) * (k + n + 6) ^ 2 + 4) <= 14000 * (K ^ 3 * L ^ 2)).
  { assert (HT : 1 <= INR (k + n + 6) <= 8 * K * L).
    { split; [apply INR_ge_1; lia|].
      rewrite !plus_INR.
      replace (INR k) with (K - 1) by (unfold K; ring).
      simpl. nra. }
    rewrite plus_INR, !mult_INR, pow_INR, (INR_IZR_INZ 200), (plus_INR k 1).
    set (T := INR (k + n + 6)) in *.
    change (INR k + INR 1) with K.
    assert (Hsquare : 1 <= T ^ 2 <= (8 * K * L) ^ 2) by (clear - HT; nra).
    assert (1 <= K * T ^ 2 <= K * (8 * K * L) ^ 2)
      by (clear - HK Hsquare; set (u := T ^ 2) in *; split; [nra | apply Rmult_le_compat_l; lra]).
    simpl INR. simpl IZR. lra. }
  destruct (division_order eps d k r s A p q n c) as [Hfactors Hpowers]; try easy; try lra;
    [apply Hp | apply Hq |].
  apply (Nat.le_trans _ _ _ Hsize), le_INR in Hfactors, Hpowers.
  rewrite plus_INR, !mult_INR in Hfactors.
  rewrite plus_INR, !mult_INR in Hpowers.
  rewrite (INR_IZR_INZ 16) in Hfactors.
  rewrite (INR_IZR_INZ 22) in Hpowers.
  simpl IZR in Hfactors, Hpowers.
  set (U := INR (c + 2 * k + 2)) in *.
  set (rest := INR (_ + 4)) in *.
  assert (0 <= U) by apply pos_INR. apply Rmin_case.
  - assert (0 <= INR s * INR r * U <= INR s * INR r * (4 * K * M)).
    { assert (0 <= INR s * INR r) by (apply Rmult_le_pos; apply pos_INR).
      split; auto using Rmult_le_pos with real. }
    lra.
  - assert (0 <= INR s * INR d * (INR (Nat.log2 r + 1) * U)
      <= INR s * INR d * (3 * M * (4 * K * M))).
    { split; [auto using Rmult_le_pos, pos_INR|].
      apply Rmult_le_compat_l; [|apply Rmult_le_compat]; auto using Rmult_le_pos, pos_INR. }
    lra.
Qed.
