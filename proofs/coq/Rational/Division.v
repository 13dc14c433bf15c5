(** Theorem 1.1, part 1: a ReLU network for p/q. Each of its four parts may spend eps/4. *)

From Exactnet Require Export Rational.Switch Rational.Monomials.

(** top * inverse, for top in [-1,1] and inverse in [1, 2^k]. *)
Definition signed_product (m k : nat) (top inverse : R) : R :=
  2 * 2 ^ k * multiply m ((top + 1) / 2) (inverse / 2 ^ k) - inverse.

Definition division (doubling p_by_powers q_by_powers : bool) (k : nat) (p q : polynomial) (eps : R)
  (x : point) : R :=
  signed_product (levels (2 ^ (k + 3) / eps)) k
    (polynomial_gadget p_by_powers (-1) (eps / 4 / 2 ^ k) p x)
    (reciprocal doubling k (eps / 4)
      (polynomial_gadget q_by_powers (/ 2 ^ k) (eps / 4 / 2 ^ k / 2 ^ k) q x)).

Lemma signed_product_close m k top inverse :
  -1 <= top <= 1 -> 1 <= inverse <= 2 ^ k ->
    Rabs (signed_product m k top inverse - top * inverse) <= 2 * 2 ^ k * / 4 ^ m.
Proof.
  intros Htop Hinverse. unfold signed_product.
  replace (_ - top * inverse)
    with (2 * 2 ^ k * (multiply m ((top + 1) / 2) (inverse / 2 ^ k) - (top + 1) / 2 *
      (inverse / 2 ^ k))) by (field; lra).
  apply abs_mult_le; [by_cases|].
  apply multiply_close; apply div_in_unit; lra.
Qed.

Lemma quotient_close K p q p' q' inverse e :
  0 < K -> / K <= q -> / K <= q' -> -1 <= p' <= 1 ->
  Rabs (p' - p) <= e / K -> Rabs (q' - q) <= e / K / K -> Rabs (inverse - / q') <= e ->
  Rabs (p' * inverse - p / q) <= 3 * e.
Proof.
  intros HK Hq Hq' Hp' Ep Eq Einverse.
  pose proof (Rinv_0_lt_compat _ HK).
  assert (Hsmall : forall z, / K <= z -> Rabs (/ z) <= K).
  { intros z Hz.
    rewrite Rabs_inv, Rabs_pos_eq, <- (Rinv_inv K) by lra.
    now apply Rinv_le_contravar. }
  assert (Hone : Rabs p' <= 1) by (apply Rabs_le_between; lra).
  replace (_ - _) with (p' * (inverse - / q') - p' * (q' - q) * / q * / q' + (p' - p) * / q)
    by (field; lra).
  assert (H1 : Rabs (p' * (inverse - / q')) <= 1 * e) by now apply abs_mult_le.
  assert (H2 : Rabs (p' * (q' - q) * / q * / q') <= 1 * (e / K / K) * K * K)
    by auto using abs_mult_le.
  assert (H3 : Rabs ((p' - p) * / q) <= e / K * K) by auto using abs_mult_le.
  replace (1 * _ * K * K) with e in H2 by (field; lra).
  replace (e / K * K) with e in H3 by (field; lra).
  apply Rabs_le_between in H1, H2, H3.
  apply Rabs_le_between. lra.
Qed.

Lemma division_close doubling p_by_powers q_by_powers d k rp rq p q eps x :
  0 < eps -> of_degree d rp p -> of_degree d rq q -> divisible d k p q -> in_cube d 0 1 x ->
  Rabs (division doubling p_by_powers q_by_powers k p q eps x
        - polynomial_at p x / polynomial_at q x) <= eps.
Proof.
  intros Heps Hp Hq Hdivisible Hx.
  destruct (Hdivisible x Hx) as [Hprange Hqrange].
  pose proof (two_pow_pos k) as HK.
  assert (0 < eps / 4 / 2 ^ k) by (apply Rdiv_lt_0_compat; lra).
  destruct (polynomial_close p_by_powers (-1) (eps / 4 / 2 ^ k) d rp p x) as [Htop Etop]; auto.
  destruct (polynomial_close q_by_powers (/ 2 ^ k) (eps / 4 / 2 ^ k / 2 ^ k) d rq q x)
    as [Hbottom Ebottom];
    auto using Rdiv_lt_0_compat.
  destruct (reciprocal_close doubling k (eps / 4) _ ltac:(lra) Hbottom) as [Hinverse Einverse].
  pose proof (quotient_close _ _ _ _ _ _ _ HK (proj1 Hqrange)
    (proj1 Hbottom) Htop Etop Ebottom Einverse) as Hthree.
  pose proof (levels_enough (2 ^ (k + 3)) eps Heps) as Henough.
  unfold division.
  set (m := levels (2 ^ _ / _)) in *.
  pose proof (signed_product_close m k _ _ Htop Hinverse) as Hlast.
  rewrite pow_add in Henough.
  apply Rabs_le_between in Hthree, Hlast.
  apply Rabs_le_between. lra.
Qed.

Theorem rational_theorem_1_1_part_1_holds : rational_theorem_1_1_part_1.
Proof.
  intros doubling eps d k rp rq p q Heps Hp Hq Hdivisible.
  set (ep := eps / 4 / 2 ^ k).
  set (eq := ep / 2 ^ k).
  set (b := division_budget _ _ _ _ _ _ _ _).
  destruct (finish d (fst b) (snd b)
              (division doubling (prefers_powers d rp p ep) (prefers_powers d rq q eq) k p q eps))
                as (g & Hg & E).
  2: { exists g. split; [easy|]. intros x Hx. rewrite E.
       apply (division_close _ _ _ d k rp rq); auto; [apply Hp | apply Hq]. }
  intros s Hinputs.
  unfold b, division_budget, division, signed_product.
  cbn [fst snd product_budget].
  fold ep. fold eq.
  set (m := levels (2 ^ _ / _)).
  assert (0 < eps / 4) by lra.
  build (build_polynomial _ d rp (-1) ep p) as s1 Hkeeps1 Htop.
  apply (inputs_kept d _ _ Hkeeps1) in Hinputs.
  build (build_polynomial _ d rq (/ 2 ^ k) eq q) as s2 Hkeeps2 Hbottom.
  set (top := polynomial_gadget _ (-1) ep p) in *.
  set (bottom := polynomial_gadget _ _ eq q) in *.
  build (build_reciprocal _ (snd (polynomial_budget d rq q eq)) doubling k (eps / 4) bottom).
  set (l := Nat.max _ _).
  build (build_multiply _ l m (fun x => (top x + 1) / 2)
    (fun x => reciprocal doubling k (eps / 4) (bottom x) / 2 ^ k)).
  built.
Qed.
