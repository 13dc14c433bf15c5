(** Newman's bound holds exactly for r >= 3, and also with rational coefficients. *)

From Exactnet Require Export Basics.Polynomials Cited.NewmanProduct.

(** A lower bound on exp that [lra] can work out at a given number. *)
Definition compound (x : R) : R := (1 + x / 64) ^ 64.
Ltac numerically := unfold compound; simpl INR in *; lra.

Lemma exp_from_below x : -64 <= x -> compound x <= exp x.
Proof.
  intros Hx.
  replace x with (INR 64 * (x / 64)) at 2 by (rewrite INR_IZR_INZ; simpl; field).
  rewrite <- exp_pow. apply pow_incr.
  split; [lra | apply exp_ineq1_le].
Qed.

Lemma exp_between x low high c C :
  -64 <= low <= x -> x <= high <= 64 -> c <= compound low ->
  0 <= C -> 1 <= C * compound (- high) -> c <= exp x <= C.
Proof.
  intros Hlow Hhigh Hc HC Hproduct. split.
  - eapply Rle_trans; [exact Hc|].
    eapply Rle_trans; [apply exp_from_below | apply exp_le]; lra.
  - pose proof (exp_from_below (- high) ltac:(lra)) as H.
    pose proof (exp_le (- high) (- x) ltac:(lra)).
    assert (exp x * exp (- x) = 1) by now rewrite <- exp_plus, Rplus_opp_r, exp_0.
    pose proof (exp_pos (- x)). nra.
Qed.

Lemma root_between r low high :
  0 <= low -> 0 <= high -> low ^ 2 <= INR r <= high ^ 2 -> low <= sqrt (INR r) <= high.
Proof.
  intros.
  rewrite <- (sqrt_pow2 low), <- (sqrt_pow2 high) by easy.
  split; now apply sqrt_le_1_alt.
Qed.

Lemma ratio_between r low high c C :
  0 < low -> 0 < high -> low ^ 2 <= INR r <= high ^ 2 -> / low <= 64 ->
  c <= compound (- / low) -> 0 <= C -> 1 <= C * compound (- - / high) -> c <= ratio r <= C.
Proof.
  intros Hlow Hhigh Hroot%root_between Hsmall; try lra.
  pose proof (Rinv_0_lt_compat _ Hhigh).
  apply exp_between; split; try lra; apply Ropp_le_contravar, Rinv_le_contravar; lra.
Qed.

Lemma T_at_most r c m :
  (1 <= r)%nat -> 0 < c <= ratio r -> 0 <= newman_T r m <= product m (fun i => factor 1 (c ^ S i)).
Proof.
  intros Hr Hc. rewrite T_is_peak_size.
  apply product_le. intros i _.
  split; [now apply node_factor, ratio_range|].
  apply factor_falls.
  split; [apply pow_le | apply pow_incr]; lra.
Qed.

(** The constant 1.49 leaves room to round the coefficients. *)
Lemma newman_3 : newman_within 3 (1.49 * decay 3).
Proof.
  assert (Hq : 0.559 <= ratio 3 <= 0.57) by (apply (ratio_between 3 1.732 1.733); numerically).
  assert (Hu : 0.559 ^ 3 <= decay 3) by (rewrite decay_is_power by lia; apply pow_incr; lra).
  pose proof (T_at_most 3 0.559 1 ltac:(lia) ltac:(lra)) as H1.
  pose proof (T_at_most 3 0.559 2 ltac:(lia) ltac:(lra)) as H2.
  unfold factor in *. cbn [product] in H1, H2.
  apply within_from_gaps; [lia | lra |]. intros j x Hj Hx.
  eapply Rle_trans; [apply (error_between 3 ltac:(lia) j); auto|].
  apply Rle_trans with 0.26; [|lra].
  unfold newman_between.
  rewrite node_is_power.
  destruct j as [|[|[|j]]]; [| | | lia]; cbn [Nat.sub pow]; change (newman_T 3 0) with 1.
  - apply div_le; lra.
  - assert (0 <= newman_T 3 1 * newman_T 3 1 <= 0.081) by nra.
    apply div_le; nra.
  - assert (0 <= ratio 3 * ratio 3 <= 1) by nra.
    apply div_le; nra.
Qed.

Lemma newman_4 : newman_within 4 (1.49 * decay 4).
Proof.
  assert (Hq : 0.6 <= ratio 4 <= 0.61) by (apply (ratio_between 4 2 2); numerically).
  assert (Hu : 0.6 ^ 4 <= decay 4) by (rewrite decay_is_power by lia; apply pow_incr; lra).
  pose proof (T_at_most 4 0.6 3 ltac:(lia) ltac:(lra)) as HT.
  unfold factor in HT. cbn [product] in HT.
  apply (within_from_T 4 ltac:(lia) 0.08); cbn [Nat.sub]; lra.
Qed.

Lemma tail_from_5 : newman_C 5 * decay 5 ^ 2 < 1 /\ tail_constant 5 <= 1.49.
Proof.
  assert (Hs : 2.23 <= sqrt (INR 5) <= 2.24) by (apply root_between; simpl INR; lra).
  assert (Hu : 0.1 <= decay 5 <= 0.112) by (apply (exp_between _ (-2.24) (-2.23)); numerically).
  assert (HC : 1 <= newman_C 5 <= 5.2) by (apply (exp_between _ 0 1.62); try numerically; nra).
  assert (0 <= newman_C 5 * decay 5 <= 0.6) by nra.
  assert (newman_C 5 * decay 5 ^ 2 <= 0.07) by nra.
  split; [lra|]. apply Rmax_lub; [lra | apply div_le; lra].
Qed.

Lemma newman_with_room r : (3 <= r)%nat -> newman_within r (1.49 * decay r).
Proof.
  intros Hr.
  assert (r = 3 \/ r = 4 \/ 5 <= r)%nat as [->|[->|H5]] by lia.
  - apply newman_3.
  - apply newman_4.
  - intros x Hx. destruct tail_from_5 as [Hsmall Hconstant].
    eapply Rle_trans; [apply (newman_tail_holds 5%nat r); auto; lia|].
    apply Rmult_le_compat_r; [left; apply exp_pos | easy].
Qed.

Lemma newman_fails_early r : (r = 1 \/ r = 2)%nat -> 3 / 2 * decay r < newman_at_one r.
Proof.
  intros [-> | ->]; rewrite decay_is_power by lia; unfold newman_at_one; rewrite T_is_peak_size.
  - assert (0 <= ratio 1 <= 0.5) by (apply (ratio_between 1 1 1); numerically).
    unfold peak_size. simpl. lra.
  - assert (0.4 <= ratio 2 <= 0.5) by (apply (ratio_between 2 1.41 1.42); numerically).
    replace (2 * _ / _) with ((1 - ratio 2) / ratio 2)
      by (unfold peak_size, factor; simpl; field; lra).
    assert (1 <= (1 - ratio 2) / ratio 2) by (apply le_div; lra).
    nra.
Qed.

Theorem rational_newman_holds : rational_newman.
Proof.
  intros r Hr. split.
  - intros Hwithin.
    destruct (Nat.le_gt_cases 3 r); [easy | exfalso].
    specialize (Hwithin 1 ltac:(lra)).
    destruct (error_formula r Hr 1) as [_ E].
    rewrite E, Rabs_R1, error_at_one in Hwithin by easy.
    pose proof (newman_fails_early r ltac:(lia)). lra.
  - intros H3 x Hx.
    pose proof (newman_with_room r H3 x Hx).
    assert (0 < decay r) by apply exp_pos. lra.
Qed.

(** * Newman's function as a quotient of polynomials *)

Lemma N_polynomial r sign : (1 <= r)%nat -> poly_below r (fun x => newman_N r (sign * x)).
Proof.
  intros Hr.
  apply (poly_weaken (S (r - 1))); [|lia].
  unfold newman_N.
  induction (r - 1)%nat as [|n IH]; [apply (poly_const 1)|].
  apply (poly_ext _ _ _ (poly_times_linear _ sign (newman_node r (S n)) _ IH)).
  intros. simpl. ring.
Qed.

Lemma N_combination r a b : (1 <= r)%nat ->
  poly_below r (fun x => a * newman_N r x + b * newman_N r (- x)).
Proof.
  intros Hr.
  apply (poly_ext _ _ _ (poly_combine _ a b _ _ (N_polynomial r 1 Hr) (N_polynomial r (-1) Hr))).
  intros. do 3 f_equal; ring.
Qed.

Lemma round_coefficients p : forall delta, 0 < delta ->
  exists p', List.Forall is_rational p' /\ length p' = length p /\
             forall x, -1 <= x <= 1 -> Rabs (horner p' x - horner p x) <= delta.
Proof.
  induction p as [|c p IH]; intros delta Hdelta.
  { exists []. repeat split; auto. intros. simpl. by_cases. }
  destruct (IH (delta / 2)) as (p' & Hrational & Hlength & Hclose); [lra|].
  (* Round c down to a multiple of 1/b. *)
  pose proof (Raux.Zceil_ub (2 / delta)) as Hb.
  set (b := Raux.Zceil (2 / delta)) in *.
  apply Rle_div_l in Hb; [|easy].
  assert (0 < IZR b) by nra.
  pose proof (floor_bounds (c * IZR b)).
  exists (floor (c * IZR b) / IZR b :: p').
  split; [constructor; [now do 2 eexists | easy]|].
  split; [simpl; lia|]. intros x Hx.
  specialize (Hclose x Hx). simpl.
  assert (c - delta / 2 <= floor (c * IZR b) / IZR b <= c)
    by (split; [apply le_div | apply div_le]; lra).
  apply Rabs_le_between in Hclose. apply Rabs_le_between. nra.
Qed.

(** A quotient that is at most 3 in size moves little when its two parts do. *)
Lemma quotient_stable p q p' q' least gap :
  0 < least <= q -> 0 < gap <= 1 -> Rabs (p / q) <= 3 ->
  Rabs (p' - p) <= least * gap / 8 -> Rabs (q' - q) <= least * gap / 8 ->
  0 < q' /\ Rabs (p' / q' - p / q) <= gap.
Proof.
  intros Hq Hgap Hsize Hp' Hq'.
  pose proof (abs_mult_le _ _ _ _ Hsize Hq') as Hproduct.
  apply Rabs_le_between in Hp', Hq', Hproduct.
  assert (least / 2 <= q') by nra.
  split; [lra|].
  replace (_ - _) with (((p' - p) - p / q * (q' - q)) / q') by (field; lra).
  apply Rabs_le_between.
  split; [apply le_div | apply div_le]; nra.
Qed.

Lemma decay_range r : 0 < decay r <= 1.
Proof.
  split; [apply exp_pos|]. rewrite <- exp_0.
  apply exp_le. pose proof (sqrt_pos (INR r)).
  lra.
Qed.

Theorem rational_newman_network_holds : rational_newman_network.
Proof.
  intros r Hr.
  assert (Hr1 : (1 <= r)%nat) by lia.
  pose proof (decay_range r).
  destruct (poly_cons _ 0 _ (N_combination r 1 (-1) Hr1)) as (p & Hp & Ep).
  destruct (N_combination r 1 1 Hr1) as (q & Hq & Eq).
  assert (Hpos : forall x, 0 < horner q x).
  { intros x. rewrite <- Eq.
    destruct (error_formula r Hr1 x). lra. }
  destruct (continuity_ab_min (horner q) (-1) 1) as (low & Hlow & _); [lra | |].
  { intros. apply (poly_continuous _ _ (poly_horner q)). }
  pose proof (Hpos low).
  set (delta := horner q low * (decay r / 100) / 8).
  destruct (round_coefficients p delta) as (p' & Hp' & Lp & Cp); [unfold delta; nra|].
  destruct (round_coefficients q delta) as (q' & Hq' & Lq & Cq); [unfold delta; nra|].
  exists p', q'.
  split; [now apply Forall_app|].
  split; [simpl; lia|]. intros x Hx.
  pose proof (newman_with_room r Hr x Hx) as Hclose.
  replace (newman_A r x) with (horner p x / horner q x) in Hclose.
  2: { rewrite <- Ep, <- Eq. unfold newman_A. f_equal; ring. }
  assert (0 <= Rabs x <= 1) by (clear - Hx; by_cases).
  apply Rabs_le_between in Hclose.
  destruct (quotient_stable (horner p x) (horner q x) (horner p' x) (horner q' x) (horner q low)
    (decay r / 100))
    as [Hq'pos Hmoved%Rabs_le_between]; auto; [lra | apply Rabs_le_between; lra |].
  split; [easy|]. apply Rabs_le_between. simpl. lra.
Qed.
