(** newman-product: the worst error of Newman's approximation to |x|. *)

From Exactnet Require Export Cited.NewmanFactors.

(** Each node is this ratio times the one before. *)
Definition ratio (r : nat) : R := exp (- / sqrt (INR r)).

Lemma sqrt_ge_1 r : (1 <= r)%nat -> 1 <= sqrt (INR r).
Proof.
  intros H%INR_ge_1. rewrite <- sqrt_1. now apply sqrt_le_1_alt.
Qed.

Lemma node_is_power r i : newman_node r i = ratio r ^ i.
Proof. unfold newman_node, ratio. rewrite exp_pow. f_equal. lra. Qed.

Lemma P_is_factors r x : newman_P r x = factors (ratio r) (r - 1) x.
Proof. apply product_ext. intros. now rewrite node_is_power. Qed.

Lemma T_is_peak_size r m : newman_T r m = peak_size (ratio r) m.
Proof. apply product_ext. intros. now rewrite node_is_power. Qed.

(** 1 + exp y lies above the exponential of its logarithm's tangent. *)
Lemma softplus_tangent P w : 0 <= P -> (1 + P) * exp (w / (1 + P)) <= P + exp w.
Proof.
  intros HP. set (v := w / (1 + P)).
  replace w with (v + P * v) by (unfold v; field; lra).
  assert (exp v * exp (- v) = 1) by now rewrite <- exp_plus, Rplus_opp_r, exp_0.
  pose proof (exp_ineq1_le (- v)).
  pose proof (exp_ineq1_le (P * v)).
  pose proof (exp_pos v).
  assert (1 + P <= P * exp (- v) + exp (P * v)) by nra.
  rewrite exp_plus. nra.
Qed.

Section OneDegree.
  Variable r : nat.
  Hypothesis r_positive : (1 <= r)%nat.
  Let n := (r - 1)%nat.
  Let q := ratio r.

  Lemma ratio_range : 0 < ratio r < 1.
  Proof.
    split; [apply exp_pos|]. rewrite <- exp_0.
    apply exp_increasing, Ropp_lt_gt_0_contravar.
    apply Rinv_0_lt_compat.
    pose proof (sqrt_ge_1 r r_positive). lra.
  Qed.

  Lemma decay_is_power : decay r = ratio r ^ r.
  Proof.
    unfold decay, ratio. rewrite exp_pow.
    f_equal.
    pose proof (sqrt_ge_1 r r_positive).
    rewrite <- (sqrt_sqrt (INR r)) at 2 by apply pos_INR.
    field. lra.
  Qed.

  Lemma P_range x : 0 <= x -> -1 < newman_P r x <= 1.
  Proof. rewrite P_is_factors. apply factors_range, ratio_range. Qed.

  (** * Part 1 *)

  Lemma N_and_P x : 0 <= x -> 0 < newman_N r x /\ newman_N r (- x) = newman_P r x * newman_N r x.
  Proof.
    intros Hx.
    assert (Hnode : forall i, 0 < newman_node r i) by (intros; apply exp_pos).
    split.
    - apply product_pos. intros i _. specialize (Hnode (S i)). lra.
    - unfold newman_N, newman_P.
      rewrite <- product_mult. apply product_ext.
      intros i _. specialize (Hnode (S i)). field. lra.
  Qed.

  Lemma error_formula x :
    0 < newman_N r x + newman_N r (- x) /\ Rabs x - newman_A r x = newman_e r (Rabs x).
  Proof.
    assert (Hright : forall x, 0 <= x ->
              0 < newman_N r x + newman_N r (- x) /\ x - newman_A r x = newman_e r x).
    { clear x. intros x Hx.
      unfold newman_A, newman_e.
      destruct (N_and_P x Hx) as [HN ->].
      pose proof (P_range x Hx). split; [nra | field; split; nra]. }
    destruct (Rle_dec 0 x); [rewrite Rabs_pos_eq; auto|].
    (* A is even. *)
    rewrite Rabs_left by lra.
    destruct (Hright (- x)) as [Hpos <-]; [lra|].
    unfold newman_A.
    rewrite Ropp_involutive in *.
    split; [|field]; lra.
  Qed.

  Lemma error_at_one : Rabs (newman_e r 1) = newman_at_one r.
  Proof.
    unfold newman_e, newman_at_one. fold n.
    pose proof (P_range 1 Rle_0_1) as HP.
    assert (E : (-1) ^ n * newman_P r 1 = newman_T r n)
      by (rewrite P_is_factors, T_is_peak_size; apply signed_factors).
    assert (HT : 0 <= newman_T r n) by (rewrite T_is_peak_size; apply peak_size_range, ratio_range).
    rewrite Rabs_div, (Rabs_pos_eq (1 + _)), <- E by lra.
    destruct (sign_cases n) as [Es|Es]; rewrite Es in *; f_equal; by_cases.
  Qed.

  Lemma within_from_right bound :
    (forall x, 0 <= x <= 1 -> Rabs (newman_e r x) <= bound) -> newman_within r bound.
  Proof.
    intros H x Hx.
    destruct (error_formula x) as [_ ->].
    apply H. by_cases.
  Qed.

  (** * Between the nodes *)

  Lemma P_between j x :
    (j <= n)%nat -> q ^ S j <= x <= q ^ j ->
    0 <= (-1) ^ (n - j) * newman_P r x <= newman_T r j * newman_T r (n - j) /\
    newman_T r j * newman_T r (n - j) <= newman_T r n.
  Proof.
    intros Hj Hx. rewrite P_is_factors, !T_is_peak_size. fold n q.
    pose proof (factors_between q ratio_range j (n - j) x Hx) as Hbetween.
    pose proof (peak_size_split q ratio_range j (n - j)) as Hsplit.
    replace (j + (n - j))%nat with n in * by lia. easy.
  Qed.

  Lemma T_below_1 : (2 <= r)%nat -> 0 <= newman_T r n < 1.
  Proof.
    intros Hr. rewrite T_is_peak_size.
    split; apply (peak_size_range _ ratio_range).
    unfold n. lia.
  Qed.

  Lemma error_between j x :
    (2 <= r)%nat -> (j <= n)%nat -> q ^ S j <= x <= q ^ j ->
      Rabs (newman_e r x) <= newman_between r j.
  Proof.
    intros Hr%T_below_1 Hj Hx.
    destruct (P_between j x Hj Hx), (node_range q ratio_range (S j)).
    apply error_size; [apply sign_cases | rewrite node_is_power; fold q | fold n | fold n]; lra.
  Qed.

  Lemma between_first : newman_between r 0 = newman_at_one r.
  Proof.
    unfold newman_between, newman_at_one.
    rewrite node_is_power, Nat.sub_0_r.
    change (newman_T r 0) with 1. simpl pow.
    now rewrite !Rmult_1_l, Rmult_1_r.
  Qed.

  (** Below exp(-sqrt r) the error is at most x, and above it x is in one of the gaps. *)
  Lemma within_from_gaps bound :
    decay r <= bound ->
    (forall j x, (j <= n)%nat -> q ^ S j <= x <= q ^ j -> Rabs (newman_e r x) <= bound) ->
    newman_within r bound.
  Proof.
    rewrite decay_is_power. intros Hdecay Hgaps.
    apply within_from_right. intros x Hx.
    destruct (find_gap q r x) as [Hlow|[?|(j & Hj & Hgap)]];
      [lra | | lia | apply (Hgaps j); [lia | easy]].
    pose proof (P_range x (proj1 Hx)).
    pose proof (node_falls q ratio_range n r ltac:(lia)).
    assert (0 <= newman_P r x)
      by (rewrite P_is_factors; apply factors_below; [apply ratio_range | fold q n; lra]).
    unfold newman_e.
    rewrite Rabs_pos_eq by (apply div_nonneg; nra).
    apply Rle_trans with x; [apply div_le; nra | fold q in Hdecay; lra].
  Qed.

  (** The bound that ignores the sign of P and the size of x. *)
  Lemma within_from_T U bound :
    newman_T r n <= U < 1 -> decay r <= bound -> 2 * U / (1 - U) <= bound -> newman_within r bound.
  Proof.
    intros HU Hdecay Hbound.
    apply within_from_gaps; [easy|].
    intros j x Hj Hx.
    destruct (P_between j x Hj Hx), (node_range q ratio_range (S j)), (node_range q ratio_range j).
    eapply Rle_trans; [apply (error_size x _ _ 1 U (sign_cases (n - j))); lra|].
    eapply Rle_trans; [|exact Hbound].
    destruct (sign_cases (n - j)) as [-> | ->]; apply div_le_div; nra.
  Qed.

  (** * Below the last node, log e is concave *)

  Lemma error_near_peak x0 x :
    0 < x0 < newman_node r n -> 0 <= x < newman_node r n ->
    0 <= newman_e r x <= newman_e r x0 * exp (newman_rise r x0).
  Proof.
    intros H0 Hx. unfold newman_rise. fold n.
    set (steep := sum n _). set (w := (x - x0) * steep).
    assert (Hnode : forall i, (i < n)%nat -> newman_node r n <= newman_node r (S i)).
    { intros. rewrite !node_is_power.
      now apply (node_falls _ ratio_range). }
    assert (HP0 : 0 < newman_P r x0).
    { apply product_pos. intros i Hi%Hnode.
      apply Rdiv_lt_0_compat; lra. }
    (* Bound each factor of P by its tangent. *)
    assert (HP : 0 <= newman_P r x <= newman_P r x0 * exp (- w)).
    { unfold w, steep, newman_P. fold n.
      rewrite Ropp_mult_distr_l, <- sum_scale, <- product_exp, <- product_mult.
      apply product_le.
      intros i Hi%Hnode.
      split; [apply factor_nonneg | apply factor_under_tangent]; lra. }
    unfold newman_e.
    set (P := newman_P r x) in *.
    set (P0 := newman_P r x0) in *.
    split; [apply div_nonneg; nra|].
    (* So P/(1 + P) lies under its own, and x does too. *)
    assert (Hshare : 0 <= P / (1 + P) <= P0 / (1 + P0) * exp (- (w / (1 + P0)))).
    { split; [apply div_nonneg; lra|].
      pose proof (softplus_tangent P0 w ltac:(lra)).
      pose proof (exp_pos (w / (1 + P0))). rewrite exp_Ropp in *.
      assert (P * exp w <= P0) by (apply Rle_div_r; [apply exp_pos | lra]).
      replace (_ * / _) with (P0 / ((1 + P0) * exp (w / (1 + P0)))) by (field; lra).
      apply div_le_div; nra. }
    assert (Hlinear : x <= x0 * exp ((x - x0) / x0)).
    { replace x with (x0 * (1 + (x - x0) / x0)) at 1 by (field; lra).
      apply Rmult_le_compat_l; [lra | apply exp_ineq1_le]. }
    apply Rle_trans with (2 * x0 * P0 / (1 + P0) * exp ((x - x0) / x0 + - (w / (1 + P0)))).
    { rewrite exp_plus. unfold Rdiv in *. nra. }
    apply Rmult_le_compat_l; [apply div_nonneg; nra|].
    apply exp_le.
    replace (_ + - _) with ((x - x0) * (1 / x0 - steep / (1 + P0))) by (unfold w; field; lra).
    eapply Rle_trans; [apply Rle_abs | apply abs_mult_le; [apply Rabs_le_between|]; lra].
  Qed.

  (** * The size of T *)

  Lemma T_small : newman_T r n <= newman_C r * decay r ^ 2.
  Proof.
    rewrite T_is_peak_size.
    eapply Rle_trans; [apply peak_size_exp, ratio_range|].
    replace (S n) with r by lia. rewrite <- decay_is_power.
    unfold newman_C. unfold decay at 3.
    rewrite exp_pow, <- exp_plus. apply exp_le.
    pose proof (sqrt_ge_1 r r_positive).
    pose proof ratio_range.
    set (s := sqrt (INR r)) in *.
    assert (decay r <= 1) by (rewrite decay_is_power; apply node_range, ratio_range).
    (* The geometric series sums to at least (1 - u)(s + 1/2). *)
    assert (Hratio : (2 * s - 1) / (2 * s + 1) <= ratio r).
    { replace (_ / _) with (factor 1 (1 / (2 * s))) by (unfold factor; field; lra).
      unfold ratio. fold s.
      replace (- / s) with (-2 * (1 / (2 * s))) by (field; lra).
      apply factor_le_exp, div_nonneg; lra. }
    apply Rle_div_l in Hratio; [|lra].
    assert (s + 1 / 2 <= 1 / (1 - ratio r)) by (apply le_div; lra).
    simpl INR. unfold Rdiv in *. nra.
  Qed.
End OneDegree.

Theorem newman_error_holds : newman_error.
Proof. intros r Hr. split; [now apply error_at_one | now apply error_formula]. Qed.

Theorem newman_enclosure_holds : newman_enclosure.
Proof.
  intros r peak bound Hr Hpeak Hrise Hone Hbetween Hnear.
  assert (Hr1 : (1 <= r)%nat) by lia.
  apply within_from_right; [easy|]. intros x Hx.
  destruct (find_gap (ratio r) (r - 1) x) as [Hlow|[?|(j & Hj & Hgap)]]; [lra | | lia |].
  - rewrite <- node_is_power in Hlow.
    destruct (error_near_peak r Hr1 peak x Hpeak) as [Hpos Hunder]; [lra|].
    destruct (error_near_peak r Hr1 peak peak Hpeak) as [Hpeakpos _]; [lra|].
    rewrite Rabs_pos_eq by easy.
    apply exp_le_inverse in Hrise.
    unfold Rdiv in Hnear. nra.
  - eapply Rle_trans; [apply (error_between r Hr1 j); auto; lia|].
    destruct j; [now rewrite between_first | apply Hbetween; lia].
Qed.

Lemma tail_falls start r : (1 <= start <= r)%nat ->
  decay r <= decay start /\ newman_C r <= newman_C start.
Proof.
  intros [Hs%sqrt_ge_1 Hle%le_INR%sqrt_le_1_alt].
  unfold newman_C, decay.
  set (s := sqrt (INR start)) in *.
  set (t := sqrt (INR r)) in *.
  split; apply exp_le; [lra|].
  replace (- s) with (- t + (t - s)) by ring. rewrite exp_plus.
  pose proof (exp_ineq1_le (t - s)). pose proof (exp_pos (- t)).
  assert (2 * t + 1 <= (2 * s + 1) * exp (t - s)) by nra. nra.
Qed.

Theorem newman_tail_holds : newman_tail.
Proof.
  intros start r Hr Hsmall.
  destruct (tail_falls start r) as [Hu HC]; [lia|].
  assert (0 < decay r /\ 0 < newman_C r) as [Hupos HCpos] by (split; apply exp_pos).
  assert (Hfirst : newman_C r * decay r <= newman_C start * decay start) by nra.
  assert (Hsecond : newman_C r * decay r ^ 2 <= newman_C start * decay start ^ 2).
  { simpl. rewrite !Rmult_1_r, <- !Rmult_assoc.
    apply Rmult_le_compat; nra. }
  unfold tail_constant. set (c := _ / _).
  pose proof (Rmax_l 1 c).
  pose proof (Rmax_r 1 c).
  apply (within_from_T r ltac:(lia) (newman_C r * decay r ^ 2)).
  - split; [apply T_small; lia | lra].
  - nra.
  - assert (2 * newman_C r * decay r / (1 - newman_C r * decay r ^ 2) <= c).
    { apply Rmult_le_compat; [nra | left; apply Rinv_0_lt_compat; lra | lra |].
      apply Rinv_le_contravar; lra. }
    unfold Rdiv in *. nra.
Qed.
