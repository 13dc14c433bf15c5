(** The smooth words of a claim, as formulas in the kernel's gates. *)

From Coq Require Import Reals Lra.
From Checker Require Import Vocabulary.

Lemma tanh_formula z : tanh z = 2 * sigmoid (2 * z) - 1.
Proof.
  unfold tanh, sinh, cosh, sigmoid; replace (- (2 * z)) with (- z + - z) by ring.
  rewrite exp_plus, exp_Ropp; pose proof (exp_pos z); field; nra.
Qed.

Lemma sigmoid_range z : 0 < sigmoid z < 1.
Proof.
  pose proof (exp_pos (- z));
    assert (sigmoid z * (1 + exp (- z)) = 1) by (unfold sigmoid; field; lra).
  nra.
Qed.

Lemma softplus_formula z : softplus z = relu z - ln (sigmoid (relu z + relu (- z))).
Proof.
  unfold softplus, sigmoid;
    rewrite ln_Rinv by (pose proof (exp_pos (- (relu z + relu (- z)))); lra).
  unfold relu; destruct (Rle_dec 0 z).
  - rewrite (Rmax_right 0 z), Rmax_left, Rplus_0_r, exp_Ropp by lra; pose proof (exp_pos z).
    replace (1 + exp z) with (exp z * (1 + / exp z)) by (field; lra).
    rewrite ln_mult, ln_exp; [ring | easy | pose proof (Rinv_0_lt_compat (exp z)); lra].
  - rewrite (Rmax_left 0 z), Rmax_right, Rplus_0_l, Ropp_involutive by lra; ring.
Qed.

Lemma twice_atan u :
  sin (2 * atan u) = 2 * u / (1 + u * u) /\ cos (2 * atan u) = (1 - u * u) / (1 + u * u).
Proof.
  assert (Positive : 0 < 1 + u * u) by nra; pose proof (sqrt_lt_R0 _ Positive).
  rewrite sin_2a, cos_2a, sin_atan, cos_atan; unfold Rsqr.
  set (s := sqrt _) in *; rewrite <- (sqrt_sqrt (1 + u * u)) by lra; fold s; split; field; lra.
Qed.

Lemma atan_le a b : a <= b -> atan a <= atan b.
Proof. intros [H| ->]; [left; apply atan_increasing, H | lra]. Qed.

(** So the two words are Coq's own functions, wherever a claim has them defined. *)
Theorem arcsin_is_asin z : -1 <= z <= 1 -> arcsin z = asin z.
Proof.
  intros; unfold arcsin; pose proof (sqrt_pos (1 - z ^ 2));
    pose proof (sqrt_sqrt (1 - z ^ 2)) as Square.
  lapply Square; [clear Square; intros Square | nra]; set (c := sqrt _) in *; set (u := z / _).
  assert (U : u * (1 + c) = z) by (unfold u; field; lra).
  rewrite <- (asin_sin (2 * atan u)), (proj1 (twice_atan u)).
  - f_equal; unfold u; field_simplify_eq; [|nra].
    replace (z ^ 3) with (z * (1 - c * c)) by (rewrite Square; ring); ring.
  - pose proof (atan_le u 1) as High; pose proof (atan_le (- u) 1) as Low.
    rewrite atan_opp, atan_1 in *; split; [lapply Low | lapply High]; nra.
Qed.

Theorem arccos_is_acos z : -1 <= z <= 1 -> arccos z = acos z.
Proof.
  intros; unfold arccos.
  assert (Root : forall y, 0 <= y -> 0 <= sqrt y /\ sqrt y * sqrt y = y)
    by auto using sqrt_pos, sqrt_sqrt.
  destruct (Root (1 - z)) as [? A], (Root 2) as [? B], (Root (1 + z)) as [? C]; try lra.
  set (a := sqrt (1 - z)) in *; set (b := sqrt 2) in *; set (c := sqrt (1 + z)) in *.
  assert (0 < b) by nra; assert (a <= b) by nra; set (u := a / _).
  assert (U : u * (b + c) = a) by (unfold u; field; lra).
  assert (Half : cos (2 * atan u) = c / b).
  { rewrite (proj2 (twice_atan u)); unfold u; field_simplify_eq; [|nra].
    replace (a ^ 2) with (b * b - c * c) by lra; ring. }
  rewrite <- (acos_cos (4 * atan u)).
  - f_equal; replace (4 * _) with (2 * (2 * atan u)) by ring.
    rewrite cos_2a_cos, Half; field_simplify_eq; nra.
  - pose proof (atan_le u 1) as High; pose proof (atan_le 0 u) as Low.
    rewrite atan_0, atan_1 in *; split; [lapply Low | lapply High]; nra.
Qed.
