(** descartes-oscillation, part 3: few terms cannot follow the iterated logistic map. *)

From Exactnet Require Export Cited.Descartes.

Lemma logistic_S k x : logistic (S k) x = 4 * logistic k x * (1 - logistic k x).
Proof. reflexivity. Qed.

Lemma logistic_continuous k : continuity (logistic k).
Proof.
  induction k; [change (continuity (fun x => x)); continuity|].
  change (continuity (fun x => 4 * logistic k x * (1 - logistic k x))).
  continuity.
Qed.
#[local] Hint Resolve logistic_continuous : continuity.

Lemma logistic_range k x : 0 <= x <= 1 -> 0 <= logistic k x <= 1.
Proof.
  intros Hx. induction k; [easy|]. rewrite logistic_S.
  pose proof (pow2_ge_0 (2 * logistic k x - 1)). nra.
Qed.

(** In the coordinate below, the logistic map doubles the angle. *)
Definition of_angle (th : R) : R := (1 - cos th) / 2.

Lemma logistic_angle k th : logistic k (of_angle th) = of_angle (2 ^ k * th).
Proof.
  induction k; [simpl; now rewrite Rmult_1_l|].
  rewrite logistic_S, IHk. unfold of_angle.
  simpl pow. rewrite (Rmult_assoc 2), cos_2a_cos. field.
Qed.

Lemma integral_by_angle (f F : R -> R) a b :
  continuity f -> (forall th, is_derive F th (f (of_angle th) * (sin th / 2))) ->
  integral f (of_angle a) (of_angle b) = F b - F a.
Proof.
  intros Hf HF.
  rewrite <- (integral_substitute f of_angle (fun th => sin th / 2)).
  - apply integral_derive; [unfold of_angle; continuity | easy].
  - easy.
  - continuity.
  - intros. unfold of_angle. auto_derive; [easy | field].
Qed.

(** An antiderivative of -cos(K th) sin th. *)
Definition wave (K th : R) : R := (cos (K * th + th) / (K + 1) - cos (K * th - th) / (K - 1)) / 2.

Lemma wave_derive K th : 1 < K -> is_derive (wave K) th (- cos (K * th) * sin th).
Proof.
  intros HK. unfold wave.
  auto_derive; [easy|].
  rewrite !sin_plus, sin_neg, cos_neg. field.
  lra.
Qed.

Lemma wave_bound K th : 1 < K -> Rabs (wave K th) <= K / (K ^ 2 - 1).
Proof.
  intros HK.
  replace (K / _) with ((/ (K + 1) + / (K - 1)) / 2) by (field; split; nra).
  assert (0 < / (K + 1) /\ 0 < / (K - 1)) by (split; apply Rinv_0_lt_compat; lra).
  pose proof (COS_bound (K * th + th)).
  pose proof (COS_bound (K * th - th)).
  apply Rabs_le_between. unfold wave, Rdiv. nra.
Qed.

Section Iterate.
  Variable k : nat.
  Hypothesis k_positive : (1 <= k)%nat.
  Let K := 2 ^ k.
  Let F x := logistic k x - 1 / 2.
  Let M := K / (4 * (K ^ 2 - 1)).

  Lemma K_large : 2 <= K.
  Proof. apply (Rle_pow 2) in k_positive; unfold K; lra. Qed.

  Lemma centred_continuous : continuity F.
  Proof. unfold F. continuity. Qed.
  #[local] Hint Resolve centred_continuous : continuity.

  (** F oscillates so fast that its integral over any interval is small. *)
  Lemma small_integral a b : 0 <= a <= 1 -> 0 <= b <= 1 -> Rabs (integral F a b) <= 2 * M.
  Proof.
    pose proof K_large as HK.
    assert (Honto : forall x, 0 <= x <= 1 -> exists th, x = of_angle th).
    { intros x Hx. exists (acos (1 - 2 * x)).
      unfold of_angle. rewrite cos_acos; lra. }
    intros [u ->]%Honto [v ->]%Honto.
    rewrite (integral_by_angle F (fun th => / 4 * wave K th)); [|continuity|].
    - replace M with (K / (K ^ 2 - 1) / 4) by (unfold M; field; nra).
      assert (H1 : 1 < K) by lra.
      pose proof (wave_bound K u H1).
      pose proof (wave_bound K v H1).
      by_cases.
    - intros th.
      eapply derive_eq; [apply is_derive_scal, wave_derive; lra|].
      unfold F. rewrite logistic_angle. unfold of_angle, K. field.
  Qed.

  Lemma energy : integral (fun x => F x ^ 2) 0 1 = (1 - 1 / (4 * K ^ 2 - 1)) / 8.
  Proof.
    pose proof K_large as HK.
    replace (integral _ 0 1) with (integral (fun x => F x ^ 2) (of_angle 0) (of_angle PI)).
    2: { unfold of_angle. rewrite cos_0, cos_PI. f_equal; lra. }
    rewrite (integral_by_angle _ (fun th => - / 16 * (cos th + wave (2 * K) th))); [|continuity|].
    - unfold wave.
      rewrite !cos_plus, !cos_minus, Rmult_0_r, cos_0, sin_0, cos_PI, sin_PI.
      replace (cos (2 * K * PI)) with 1; [field; repeat split; nra|].
      unfold K.
      now rewrite <- INR_two_pow, <- (Rplus_0_l (_ * PI)), cos_period, cos_0.
    - intros th. eapply derive_eq.
      { apply is_derive_scal, derive_plus; [apply is_derive_cos | apply wave_derive; lra]. }
      unfold F.
      rewrite logistic_angle, (Rmult_assoc 2), cos_2a_cos.
      unfold of_angle, K. field.
  Qed.

  Variable g : R -> R.
  Hypothesis g_continuous : continuity g.
  Let error := integral (fun x => Rabs (logistic k x - g x)).

  Definition one_sided (a b : R) :=
    exists v, (v = 1 \/ v = -1) /\ forall x, a < x < b -> 0 <= v * (g x - 1 / 2).

  (** While g stays on the side v of 1/2, the error is at least F^2 - vF/2. *)
  Lemma one_stretch a b :
    0 <= a <= b -> b <= 1 -> one_sided a b -> integral (fun x => F x ^ 2) a b - M <= error a b.
  Proof.
    intros Ha Hb (v & Hv & Hside).
    assert (H : integral (fun x => F x ^ 2 + - v / 2 * F x) a b <= error a b).
    { apply integral_le; [continuity | continuity | lra |].
      intros x Hx. specialize (Hside x Hx).
      assert (0 <= logistic k x <= 1) by (apply logistic_range; lra).
      pose proof (Rabs_pos (logistic k x - g x)).
      pose proof (proj1 (Rabs_le_between _ _) (Rle_refl (Rabs (logistic k x - g x)))).
      unfold F.
      destruct Hv as [-> | ->], (Rle_dec (logistic k x) (1 / 2)); nra. }
    rewrite integral_plus, integral_scale in H by continuity.
    assert (Rabs (integral F a b) <= 2 * M) as Hsmall%Rabs_le_between
      by (apply small_integral; lra).
    destruct Hv as [-> | ->]; lra.
  Qed.

  Lemma no_root_one_sided a b : (forall z, a < z < b -> g z <> 1 / 2) -> one_sided a b.
  Proof.
    intros Hnone.
    destruct (classic (exists x, a < x < b /\ g x < 1 / 2)) as [(x & Hx & Hlow)|Habove].
    - exists (-1). split; [auto|]. intros y Hy.
      apply Rnot_lt_le. intros Hhigh.
      destruct (intermediate_value g x y (1 / 2)) as (z & Hz & E); [easy | lra |].
      apply (Hnone z); by_cases.
    - exists 1. split; [auto|]. intros x Hx.
      apply Rnot_lt_le. intros Hlow.
      apply Habove. exists x. lra.
  Qed.

  Lemma M_nonneg : 0 <= M.
  Proof. pose proof K_large. apply div_nonneg; nra. Qed.

  Lemma stretches t : forall b, 0 <= b <= 1 -> ~ roots_below (fun x => g x - 1 / 2) t b ->
    integral (fun x => F x ^ 2) 0 b - INR t * M <= error 0 b.
  Proof.
    pose proof M_nonneg.
    induction t; intros b Hb Hfew; [now destruct Hfew|].
    rewrite S_INR.
    destruct (classic (roots_below (fun x => g x - 1 / 2) t b)) as [Hexact|Hfewer].
    2: { specialize (IHt b Hb Hfewer). lra. }
    destruct t as [|t].
    { simpl INR. rewrite Rplus_0_l, Rmult_1_l.
      apply one_stretch; try lra.
      apply no_root_one_sided. intros z Hz E.
      apply Hfew. exists z. simpl. lra. }
    (* There are exactly t + 1 roots. Split at the last, z. *)
    destruct Hexact as (z & Hz & Hroot & Hrest).
    assert (Hbefore : integral (fun x => F x ^ 2) 0 z - INR (S t) * M <= error 0 z).
    { apply IHt; [lra|]. intros Hmore. apply Hfew. now exists z. }
    assert (Hafter : integral (fun x => F x ^ 2) z b - M <= error z b).
    { apply one_stretch; try lra.
      apply no_root_one_sided. intros y Hy E.
      apply Hfew.
      exists y. repeat split; try lra. exists z.
      repeat split; auto; lra. }
    unfold error in *.
    rewrite !(integral_split _ 0 z b) by continuity.
    lra.
  Qed.

  Lemma logistic_far t : (1 <= t)%nat -> seldom t g -> logistic_distance k t <= error 0 1.
  Proof.
    intros Ht%INR_ge_1 Hseldom. pose proof M_nonneg.
    replace (logistic_distance k t) with (integral (fun x => F x ^ 2) 0 1 - INR t * M).
    2: { rewrite energy. unfold logistic_distance, M. fold K. lra. }
    destruct (classic (roots_below (fun x => g x - 1 / 2) t 1)) as [Hroots|];
      [|apply stretches; auto; lra].
    (* With t roots, g is the constant 1/2, and one stretch will do. *)
    enough (integral (fun x => F x ^ 2) 0 1 - M <= error 0 1) by nra.
    apply one_stretch; try lra. exists 1.
    split; [auto|]. intros x Hx.
    rewrite (Hseldom (1 / 2) 1); auto; lra.
  Qed.
End Iterate.

Theorem descartes_logistic_holds : descartes_logistic.
Proof.
  intros k t Hk. apply far_from_all_rationals.
  - apply logistic_continuous.
  - apply logistic_range.
  - intros. now apply logistic_far.
Qed.
