(** Laws of powers, roots and binary digits. *)

From Coq Require Import Reals Lra Lia.
From Checker Require Import Vocabulary Numbers.

Lemma power_as_exp b n : b > 0 -> b ^ n = exp (INR n * ln b).
Proof. intros; symmetry; apply Rpower_pow; assumption. Qed.

Lemma inverse_power_as_exp b n : b > 0 -> / b ^ n = exp (- INR n * ln b).
Proof. intros; rewrite power_as_exp, <- exp_Ropp by assumption; f_equal; ring. Qed.

Lemma exp_is_root z y m : y > 0 -> INR m > 0 -> y ^ m = exp z -> exp (z / INR m) = y.
Proof.
  intros Y M; rewrite power_as_exp by assumption; intros <-%exp_inv.
  rewrite <- (exp_ln y Y) at 2; f_equal; field; lra.
Qed.

Lemma exp_of_log b y n m :
  b > 0 -> y > 0 -> INR m > 0 -> y ^ m = b ^ n -> exp (INR n / INR m * ln b) = y.
Proof.
  intros B Y M; rewrite (power_as_exp b n B); intros <-%exp_is_root; [f_equal; field; lra | easy..].
Qed.

Lemma exp_of_negative_log b y n m :
  b > 0 -> y > 0 -> INR m > 0 -> y ^ m = / b ^ n -> exp (- INR n / INR m * ln b) = y.
Proof.
  intros B Y M; rewrite (inverse_power_as_exp b n B); intros <-%exp_is_root;
    [f_equal; field; lra | easy..].
Qed.

Lemma powerRZ_natural b n : powerRZ b (Int_part (INR n)) = b ^ n.
Proof. rewrite INR_IZR_INZ, (Int_part_unique (Z.of_nat n)), pow_powerRZ by lra; reflexivity. Qed.

Lemma powerRZ_negative b n : powerRZ b (Int_part (- INR n)) = / b ^ n.
Proof.
  rewrite INR_IZR_INZ, <- opp_IZR, (Int_part_unique (- Z.of_nat n)), powerRZ_neg', pow_powerRZ
    by lra.
  reflexivity.
Qed.

Lemma sqrt_squared z : sqrt z ^ 2 = relu z.
Proof.
  unfold relu, Rmax; destruct (Rle_dec 0 z); [apply pow2_sqrt | rewrite sqrt_neg_0]; lra.
Qed.

Lemma root_raised n z : root (S n) z ^ S n = relu z.
Proof.
  unfold root, real_power, relu, Rmax; destruct (Rlt_dec 0 z), (Rle_dec 0 z); try (simpl; lra).
  rewrite <- Rpower_pow, Rpower_mult, Rinv_l, Rpower_1
    by (apply exp_pos || apply not_0_INR || idtac; easy).
  reflexivity.
Qed.

Lemma root_of_power n r : r >= 0 -> root (S n) (r ^ S n) = r.
Proof.
  unfold root, real_power; intros [H| ->]; destruct (Rlt_dec _ _) as [P|P]; try (simpl in P; lra).
  - rewrite <- Rpower_pow, Rpower_mult, Rinv_r, Rpower_1 by (apply not_0_INR || idtac; easy);
      reflexivity.
  - destruct P; apply pow_lt, H.
Qed.

Lemma bits_at w s k : bits w s (INR k) = floor (s / 2 ^ k) - 2 ^ w * floor (s / 2 ^ k / 2 ^ w).
Proof. unfold bits; rewrite Rpower_pow by lra; reflexivity. Qed.

Lemma bits_shifted w s k n : bits w s k = bits w (s * 2 ^ n) (k + INR n).
Proof.
  unfold bits; rewrite Rpower_plus, Rpower_pow by lra.
  replace (s * 2 ^ n / _) with (s / Rpower 2 k); [reflexivity|].
  field; split; [apply pow_nonzero; lra | apply Rgt_not_eq, exp_pos].
Qed.

Lemma bits_as_floors w s k :
  bits w s k = floor (s * exp (- k * ln 2)) - 2 ^ w * floor (s * exp (- (k + INR w) * ln 2)).
Proof.
  unfold bits, Rdiv; fold (Rpower 2 (- k)) (Rpower 2 (- (k + INR w))).
  rewrite !Rpower_Ropp, Rpower_plus, Rpower_pow, Rinv_mult, Rmult_assoc by lra; reflexivity.
Qed.

Lemma sigmoid_times z : sigmoid z * (exp (- z) + 1) = 1.
Proof. unfold sigmoid; pose proof (exp_pos (- z)); field; lra. Qed.

Lemma sigmoid_reflected z : sigmoid z + sigmoid (- z) = 1.
Proof. unfold sigmoid; rewrite Ropp_involutive, exp_Ropp; pose proof (exp_pos z); field; lra. Qed.
