(** Descartes' rule for sparse polynomials, and what it says about a quotient on [0,1]. *)

From Exactnet Require Export Basics.Polynomials.

(** h has n distinct roots in (0,b). *)
Fixpoint roots_below (h : R -> R) (n : nat) (b : R) : Prop :=
  match n with O => True | S n => exists z, 0 < z < b /\ h z = 0 /\ roots_below h n z end.

Lemma roots_below_weaken h h' n : forall b b',
  roots_below h n b -> b <= b' -> (forall z, 0 < z < b -> h z = 0 -> h' z = 0) ->
    roots_below h' n b'.
Proof.
  induction n; [easy|].
  intros b b' (z & Hz & Hroot & Hrest) Hb H.
  exists z. repeat split; auto; try lra.
  apply (IHn z); auto; [lra|]. intros.
  apply H; lra.
Qed.

(** Rolle's theorem, between each root and the next. *)
Lemma roots_of_derivative (h h' : R -> R) n :
  (forall x, 0 < x -> is_derive h x (h' x)) ->
  forall z, h z = 0 -> roots_below h n z -> roots_below h' n z.
Proof.
  intros Hderive. induction n; [easy|].
  intros z Hz (y & Hy & Hroot & Hrest).
  destruct (mean_value h h' y z) as (c & E & Hc); [lra | intros; apply Hderive; lra |].
  exists c. repeat split; [lra | lra | nra |].
  apply (roots_below_weaken h' h' n y); auto. lra.
Qed.

(** With t positive roots, h vanishes on the whole positive line. *)
Definition few_roots (t : nat) (h : R -> R) :=
  forall b, roots_below h t b -> forall x, 0 < x -> h x = 0.

(** Real exponents make the induction easy, as any power of x can be divided out. *)
Definition powers (p : list (R * R)) (x : R) : R := sum_over p (fun t => fst t * Rpower x (snd t)).

Lemma powers_derive p x :
  0 < x -> is_derive (powers p) x (powers (map (fun t => (fst t * snd t, snd t - 1)) p) x).
Proof.
  intros Hx. unfold powers.
  induction p as [|[c e] p IH]; simpl; [apply derive_const|].
  apply derive_plus; [|easy]. rewrite Rmult_assoc.
  now apply is_derive_scal, is_derive_Reals, derivable_pt_lim_power.
Qed.

Theorem descartes_rule t : forall p, (length p <= t)%nat -> few_roots t (powers p).
Proof.
  induction t; intros [|[c e] p] Hlength; try easy.
  intros b Hroots.
  (* Divide by the first power, so that the derivative has one term fewer. *)
  set (rest := map (fun t => (fst t, snd t - e)) p).
  set (h := fun x => c + powers rest x).
  assert (Efactor : forall x, powers ((c, e) :: p) x = Rpower x e * h x).
  { intros x. unfold h, rest, powers. simpl.
    rewrite sum_over_map, Rmult_plus_distr_l, <- sum_over_scale.
    f_equal; [ring|]. apply sum_over_ext. intros [c' e'] _. simpl.
    replace e' with (e + (e' - e)) at 1 by ring.
    rewrite Rpower_plus. ring. }
  assert (roots_below h (S t) b) as (z & Hz & Hroot & Hothers).
  { apply (roots_below_weaken _ _ _ _ _ Hroots); [lra|].
    intros z _. rewrite Efactor.
    assert (0 < Rpower z e) by apply exp_pos.
    nra. }
  set (slope := map (fun t => (fst t * snd t, snd t - 1)) rest).
  assert (Hderive : forall x, 0 < x -> is_derive h x (powers slope x)).
  { intros x Hx. rewrite <- (Rplus_0_l (powers _ _)).
    apply derive_plus; [apply derive_const | now apply powers_derive]. }
  assert (Hflat : forall x, 0 < x -> powers slope x = 0).
  { apply IHt with z; [|now apply (roots_of_derivative h)].
    unfold slope, rest. rewrite !map_length.
    simpl in Hlength. lia. }
  (* So h is constant, and it has a root. *)
  assert (Hconstant : forall x y, 0 < x < y -> h x = h y).
  { intros x y Hxy.
    destruct (mean_value h (powers slope) x y) as (u & E & Hu); [lra | |].
    - intros. apply Hderive. lra.
    - rewrite Hflat in E; lra. }
  intros x Hx. rewrite Efactor.
  replace (h x) with (h z); [rewrite Hroot; ring|].
  destruct (Rtotal_order x z) as [H|[->|H]]; [symmetry| |]; auto; apply Hconstant; lra.
Qed.

Definition few_crossings (t : nat) (p q : R -> R) := forall y, few_roots t (fun x => p x - y * q x).

Lemma sparse_crossings t p q :
  (length p + length q <= t)%nat -> few_crossings t (sparse p) (sparse q).
Proof.
  intros Hlength y b Hroots.
  pose (scaled c := map (fun t : R * nat => (c * fst t, INR (snd t)))).
  assert (Escaled : forall c p x, 0 < x -> powers (scaled c p) x = c * sparse p x).
  { intros c l x Hx.
    unfold powers, scaled, sparse.
    rewrite sum_over_map, <- sum_over_scale.
    apply sum_over_ext. intros. simpl.
    rewrite Rpower_pow by easy. ring. }
  assert (E : forall x, 0 < x ->
    powers (scaled 1 p ++ scaled (- y) q) x = sparse p x - y * sparse q x).
  { intros x Hx. unfold powers.
    rewrite sum_over_app.
    fold (powers (scaled 1 p) x).
    fold (powers (scaled (- y) q) x).
    rewrite !Escaled by easy. ring. }
  intros x Hx. rewrite <- E by easy.
  apply (descartes_rule t) with b; [|  | easy].
  - unfold scaled. now rewrite app_length, !map_length.
  - apply (roots_below_weaken _ _ _ _ _ Hroots); [lra|].
    intros z Hz. now rewrite E.
Qed.

(** * Poles *)

Lemma reciprocal_diverges z c :
  0 <= z <= 1 -> exists delta, 0 < delta /\ continuity (fun x => / (Rabs (x - z) + delta)) /\
                               c <= integral (fun x => / (Rabs (x - z) + delta)) 0 1.
Proof.
  intros Hz.
  set (delta := exp (ln (1 / 2) - Rabs c)).
  assert (Hdelta : 0 < delta) by apply exp_pos.
  assert (Hcontinuous : continuity (fun x => / (Rabs (x - z) + delta))).
  { apply (continuity_inv (fun x => Rabs (x - z) + delta)); [continuity | intros; by_cases]. }
  exists delta. split; [easy|].
  split; [easy|].
  rewrite (integral_split _ 0 z 1) by easy.
  (* On each side of z the integral is a difference of logarithms. *)
  assert (Hside : forall sign a b, a <= b -> sign = 1 /\ z <= a \/ sign = -1 /\ b <= z ->
            integral (fun x => / (Rabs (x - z) + delta)) a b
            = sign * ln (sign * (b - z) + delta) - sign * ln (sign * (a - z) + delta)).
  { intros sign a b Hab Hsign. apply integral_unique.
    apply (integrates_derive (fun x => sign * ln (sign * (x - z) + delta))); [easy|].
    intros x Hx. split; [|apply Hcontinuous].
    replace (Rabs (x - z)) with (sign * (x - z)) by (destruct Hsign as [[-> ?]|[-> ?]]; by_cases).
    destruct Hsign as [[-> ?]|[-> ?]]; auto_derive; try field; lra. }
  rewrite (Hside (-1)), (Hside 1), Rminus_diag_eq with (r1 := z), !Rmult_0_r, Rplus_0_l by lra.
  (* One side is at least 1/2 long. *)
  assert (Elog : ln delta = ln (1 / 2) - Rabs c) by apply ln_exp.
  pose proof (Rle_abs c).
  assert (ln delta <= ln (-1 * (0 - z) + delta)) by (apply ln_le; lra).
  assert (ln delta <= ln (1 * (1 - z) + delta)) by (apply ln_le; lra).
  destruct (Rle_dec z (1 / 2)).
  - assert (ln (1 / 2) <= ln (1 * (1 - z) + delta)) by (apply ln_le; lra).
    lra.
  - assert (ln (1 / 2) <= ln (-1 * (0 - z) + delta)) by (apply ln_le; lra).
    lra.
Qed.

Lemma poly_near n f z :
  poly_below n f -> exists C, 0 < C /\ forall x, 0 <= x <= 1 ->
    Rabs (f x - f z) <= Rabs (x - z) * C.
Proof.
  intros Hf.
  destruct (poly_divide z n f) as (g & (C & HC & Hg)%poly_bounded & E).
  { apply (poly_weaken _ _ _ Hf). lia. }
  exists C. split; [easy|]. intros x Hx.
  replace (f x - f z) with ((x - z) * g x) by (rewrite (E x); ring).
  apply abs_mult_le; [lra | apply Hg; lra].
Qed.

Lemma pole_is_far f n m p q z c :
  (forall x, 0 <= x <= 1 -> 0 <= f x <= 1) -> poly_below n p -> poly_below m q ->
  0 <= z <= 1 -> q z = 0 -> p z <> 0 -> l1_at_least f p q c.
Proof.
  intros Hf (A & HA & Hp)%(poly_near _ _ z)
    (B & HB & Hq)%(poly_near _ _ z) Hz Hroot Hpole%Rabs_pos_lt.
  (* Near z, |p/q| is at least strength / |x - z| - A/B. *)
  set (strength := Rabs (p z) / B).
  assert (Hstrength : 0 < strength) by now apply Rdiv_lt_0_compat.
  destruct (reciprocal_diverges z ((c + (A / B + 1)) / strength) Hz)
    as (delta & Hdelta & Hcont & Hlarge).
  exists (fun x => strength * / (Rabs (x - z) + delta) + - (A / B + 1)).
  eexists. split; [|split].
  - apply integrates_plus; [now apply integrates_scale, integral_exists | apply integrates_const].
  - apply Rle_div_l in Hlarge; lra.
  - intros x Hx Hnonzero. specialize (Hp x Hx).
    specialize (Hq x Hx). specialize (Hf x Hx).
    rewrite Hroot, Rminus_0_r in Hq.
    pose proof (Rabs_pos_lt _ Hnonzero).
    pose proof (Rabs_triang_inv (p z) (p x)) as Htriangle.
    rewrite Rabs_minus_sym in Htriangle.
    set (gap := Rabs (x - z)) in *. assert (0 < gap) by nra.
    assert (Hgrows : strength * / gap - A / B <= Rabs (p x / q x)).
    { replace (_ - _) with ((Rabs (p z) - gap * A) / (gap * B)) by (unfold strength; field; lra).
      rewrite Rabs_div by easy.
      pose proof (Rabs_pos (p x)).
      apply div_le_div; nra. }
    assert (/ (gap + delta) <= / gap) by (apply Rinv_le_contravar; lra).
    assert (Rabs (p x / q x) - 1 <= Rabs (f x - p x / q x)) by (clear - Hf; by_cases).
    nra.
Qed.

Theorem descartes_pole_holds : descartes_pole.
Proof.
  intros f p q z c Hf.
  apply (pole_is_far f _ _ _ _ z c Hf (poly_horner p) (poly_horner q)).
Qed.

(** * Removable singularities *)

Lemma vanishes_at_gap h z :
  continuity h -> (forall x, z < x -> h x = 0) -> h z = 0.
Proof.
  intros Hh Hzero. apply NNPP. intros Hne%Rabs_pos_lt.
  destruct (proj1 (continuity_pt_iff h z) (Hh z) _ Hne) as (delta & Hdelta & Hnear).
  specialize (Hnear (z + delta / 2)).
  rewrite Hzero in Hnear by lra.
  lapply Hnear; clear Hnear; [intros|]; by_cases.
Qed.

Lemma cancel_crossings t p q p1 q1 z :
  continuity p1 -> continuity q1 ->
  (forall x, p x = (x - z) * p1 x) -> (forall x, q x = (x - z) * q1 x) ->
  few_crossings t p q -> few_crossings t p1 q1.
Proof.
  intros Hp1 Hq1 Ep Eq Hfew y b Hroots.
  assert (Hzero : forall x, 0 < x -> x <> z -> p1 x - y * q1 x = 0).
  { intros x Hx Hne. apply (Rmult_eq_reg_l (x - z)); [|lra].
    enough (E : p x - y * q x = 0) by (rewrite Ep, Eq in E; lra).
    apply (Hfew y b); [|easy].
    apply (roots_below_weaken _ _ _ _ _ Hroots); [lra|].
    intros u _ E. rewrite Ep, Eq.
    replace (p1 u) with (y * q1 u) by lra.
    ring. }
  intros x Hx. destruct (Req_dec x z) as [->|]; [|auto].
  apply (vanishes_at_gap (fun x => p1 x - y * q1 x)); [continuity|].
  intros. apply Hzero; lra.
Qed.

(** g meets no level t times in (0,1), unless it is constant. *)
Definition seldom (t : nat) (g : R -> R) :=
  forall y b, b <= 1 -> roots_below (fun x => g x - y) t b -> forall x, 0 < x <= 1 -> g x = y.

Section Reduction.
  Variables (f : R -> R) (t : nat) (c : R).
  Hypothesis f_continuous : continuity f.
  Hypothesis f_range : forall x, 0 <= x <= 1 -> 0 <= f x <= 1.
  Hypothesis far_from_seldom :
    forall g, (1 <= t)%nat -> continuity g -> seldom t g ->
      c <= integral (fun x => Rabs (f x - g x)) 0 1.

  Lemma far_without_roots p q :
    (1 <= t)%nat -> continuity p -> continuity q -> (forall x, 0 <= x <= 1 -> q x <> 0) ->
    few_crossings t p q -> l1_at_least f p q c.
  Proof.
    intros Ht Hp Hq Hnonzero Hfew.
    set (g := fun x => p (clamp 0 1 x) / q (clamp 0 1 x)).
    assert (Hg : continuity g).
    { apply continuity_div; [continuity | continuity |].
      intros. apply Hnonzero, clamp_range. lra. }
    assert (Eg : forall x, 0 <= x <= 1 -> g x = p x / q x)
      by (intros; unfold g; now rewrite clamp_id).
    exists (fun x => Rabs (f x - g x)). eexists.
    split; [apply integral_exists; continuity|].
    split; [|intros x Hx _; rewrite Eg by easy; lra].
    apply far_from_seldom; auto.
    intros y b Hb Hroots x Hx.
    rewrite Eg by lra.
    replace (p x) with (y * q x); [field; apply Hnonzero; lra|].
    enough (p x - y * q x = 0) by lra. apply (Hfew y b); [|lra].
    apply (roots_below_weaken _ _ _ _ _ Hroots); [lra|].
    intros z Hz E.
    replace y with (g z) by lra.
    rewrite Eg by lra. field. apply Hnonzero.
    lra.
  Qed.

  (** Cancel common roots until q has none in [0,1], or one of them is a pole. *)
  Lemma far_from_quotient n : forall p q,
    (1 <= t)%nat -> poly_below n p -> poly_below n q -> (exists x, q x <> 0) ->
    few_crossings t p q -> l1_at_least f p q c.
  Proof.
    induction n; intros p q Ht Hp Hq [w Hw] Hfew; [now rewrite (poly_below_0 q) in Hw|].
    destruct (classic (exists z, 0 <= z <= 1 /\ q z = 0)) as [(z & Hz & Hqz)|Hnone].
    2: { apply far_without_roots; eauto using poly_continuous. }
    destruct (Req_dec (p z) 0) as [Hpz|Hpole]; [|now apply (pole_is_far f (S n) (S n) p q z)].
    apply (poly_divide z) in Hp as (p1 & Hp1 & Ep), Hq as (q1 & Hq1 & Eq).
    rewrite Hpz in Ep. rewrite Hqz in Eq.
    destruct (IHn p1 q1) as (below & I & HI & Hc & Hbelow); auto.
    - exists w. rewrite Eq in Hw. nra.
    - apply (cancel_crossings t p q p1 q1 z); eauto using poly_continuous; intros; rewrite ?Ep, ?Eq;
        ring.
    - exists below, I. split; [easy|].
      split; [easy|]. intros x Hx.
      rewrite Ep, Eq, !Rplus_0_l.
      intros [Hne Hq1x]%Rmult_neq_0_reg.
      replace (_ / _) with (p1 x / q1 x) by now field. auto.
  Qed.

  Theorem far_from_all_rationals : far_from_rationals f t c.
  Proof.
    intros p q Hlength Hq.
    destruct (poly_sparse p) as [n Hn], (poly_sparse q) as [m Hm].
    apply (far_from_quotient (n + m)); auto using sparse_crossings.
    - destruct q; [now destruct Hq | simpl in Hlength; lia].
    - apply (poly_weaken _ _ _ Hn). lia.
    - apply (poly_weaken _ _ _ Hm). lia.
  Qed.
End Reduction.
