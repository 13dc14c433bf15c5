(** The factors (a - x)/(a + x) of Newman's product, and the product at the nodes q, q^2, .... *)

From Exactnet Require Export Basics.Calculus.

Definition factor (a x : R) : R := (a - x) / (a + x).

Lemma factor_range a x : 0 < a -> 0 <= x -> -1 < factor a x <= 1.
Proof. split; [apply Rlt_div_r | apply div_le]; lra. Qed.

Lemma factor_nonneg a x : 0 < a -> 0 <= x <= a -> 0 <= factor a x.
Proof. intros. apply div_nonneg; lra. Qed.

Lemma factor_falls x y : 0 <= x <= y -> factor 1 y <= factor 1 x.
Proof. intros. apply div_le_div; lra. Qed.

Lemma factor_scale c a x : c <> 0 -> factor (c * a) (c * x) = factor a x.
Proof.
  intros Hc. unfold factor, Rdiv.
  rewrite <- Rmult_plus_distr_l, Rinv_mult.
  generalize (/ (a + x)). intros. now field.
Qed.

Lemma factor_le_exp y : 0 <= y -> factor 1 y <= exp (-2 * y).
Proof.
  intros Hy. apply div_le; [lra|].
  pose proof (slope_at_least (fun t => exp (-2 * t) * (1 + t) + t)
                (fun t => 1 - exp (-2 * t) * (1 + 2 * t)) 0 0 y Hy) as H.
  lapply H; [rewrite Rmult_0_r, exp_0; lra|].
  intros t Ht.
  split; [auto_derive; [easy | ring]|].
  assert (exp (-2 * t) * exp (2 * t) = 1) by (rewrite <- exp_plus, <- exp_0; f_equal; ring).
  pose proof (exp_ineq1_le (2 * t)).
  pose proof (exp_pos (-2 * t)). nra.
Qed.

(** log((a + x)/(a - x)) is convex, so a factor lies under the exponential of its tangent. *)
Lemma factor_under_tangent a x0 x :
  0 <= x0 < a -> 0 <= x < a ->
  factor a x <= factor a x0 * exp (- (x - x0) * (1 / (a - x0) + 1 / (a + x0))).
Proof.
  intros H0 Hx.
  assert (Efactor : forall t, 0 <= t < a -> factor a t = exp (ln (a - t) - ln (a + t))).
  { intros t Ht.
    rewrite <- ln_div, exp_ln; try apply Rdiv_lt_0_compat; (easy || lra). }
  rewrite !Efactor, <- exp_plus by easy. apply exp_le.
  pose proof (above_tangent (fun t => ln (a + t) - ln (a - t))
    (fun t => 1 / (a - t) + 1 / (a + t)) 0 a x0 x) as H.
  cbv beta in H.
  enough (ln (a + x0) - ln (a - x0) + (1 / (a - x0) + 1 / (a + x0)) * (x - x0)
                         <= ln (a + x) - ln (a - x)) by lra.
  apply H; auto.
  - intros t Ht. auto_derive; [lra | field; lra].
  - intros s t Hs Ht.
    assert (E : forall u, 0 <= u < a -> 1 / (a - u) + 1 / (a + u) = 2 * a / ((a - u) * (a + u))).
    { intros. field. lra. }
    rewrite !E by lra.
    apply Rmult_le_compat_l; [lra|].
    apply Rinv_le_contravar; nra.
Qed.

(** Where P has the sign s, the error 2xP/(1 + P) rises in size with x and with |P|. *)
Lemma error_size x P s top U :
  s = 1 \/ s = -1 -> 0 <= x <= top -> 0 <= s * P <= U -> U < 1 ->
  Rabs (2 * x * P / (1 + P)) <= 2 * top * U / (1 + s * U).
Proof.
  intros Hs Hx HP HU.
  assert (0 < 1 + P /\ 0 < 1 + s * U) as [H1 H2] by (destruct Hs; subst; lra).
  assert (Hratio : 0 <= s * P / (1 + P) <= U / (1 + s * U)).
  { split; [now apply div_nonneg | apply div_le_div; destruct Hs; subst; lra]. }
  apply Rabs_le_between. unfold Rdiv in *.
  destruct Hs; subst; nra.
Qed.

Section Geometric.
  Variable q : R.
  Hypothesis q_range : 0 < q < 1.

  Definition factors (n : nat) (x : R) : R := product n (fun i => factor (q ^ S i) x).
  Definition peak_size (m : nat) : R := product m (fun i => factor 1 (q ^ S i)).

  Lemma node_range i : 0 < q ^ i <= 1.
  Proof. split; [now apply pow_lt | apply pow_in_unit; lra]. Qed.

  Lemma node_falls i j : (i <= j)%nat -> q ^ j <= q ^ i.
  Proof. apply pow_falls. lra. Qed.

  Lemma node_factor i : 0 <= factor 1 (q ^ i) < 1.
  Proof. pose proof (node_range i). split; [apply factor_nonneg | apply Rlt_div_l]; lra. Qed.

  Lemma factors_range n x : 0 <= x -> -1 < factors n x <= 1.
  Proof.
    intros Hx. unfold factors. induction n; cbn [product]; [lra|].
    pose proof (factor_range (q ^ S n) x (proj1 (node_range _)) Hx).
    destruct (Rle_dec 0 (factor (q ^ S n) x)); nra.
  Qed.

  Lemma peak_size_range m : 0 <= peak_size m <= 1 /\ ((1 <= m)%nat -> peak_size m < 1).
  Proof.
    unfold peak_size.
    induction m as [|m [IH _]]; cbn [product]; [split; [lra | lia]|].
    pose proof (node_factor (S m)). repeat split; nra.
  Qed.

  (** The factors rise with i, so restarting them makes the product smaller. *)
  Lemma peak_size_split j m : 0 <= peak_size j * peak_size m <= peak_size (j + m).
  Proof.
    destruct (peak_size_range j) as [Hj _]. unfold peak_size in *.
    induction m; [rewrite Nat.add_0_r; simpl in *; lra|].
    rewrite Nat.add_succ_r. cbn [product].
    pose proof (node_factor (S m)).
    assert (factor 1 (q ^ S m) <= factor 1 (q ^ S (j + m))).
    { apply factor_falls.
      split; [left; apply node_range | apply node_falls; lia]. }
    nra.
  Qed.

  Lemma signed_factors m x : (-1) ^ m * factors m x = product m (fun i => factor x (q ^ S i)).
  Proof.
    unfold factors.
    rewrite <- product_const, <- product_mult.
    apply product_ext.
    intros. unfold factor. rewrite (Rplus_comm x). lra.
  Qed.

  (** Between two nodes the product has one sign. Scaling x by q moves down one gap. *)
  Lemma factors_between j m : forall x, q ^ S j <= x <= q ^ j ->
    0 <= (-1) ^ m * factors (j + m) x <= peak_size j * peak_size m.
  Proof.
    induction j; intros x Hx.
    - rewrite signed_factors.
      change (peak_size 0) with 1.
      rewrite Rmult_1_l. apply product_le.
      intros i _. pose proof (node_range (S i)).
      pose proof (node_falls 1 (S i) ltac:(lia)).
      change (q ^ 0) with 1 in Hx.
      split; [apply factor_nonneg; lra | apply div_le_div; nra].
    - assert (exists y, x = q * y) as [y ->] by (exists (x / q); field; lra).
      assert (Hy : q ^ S j <= y <= q ^ j) by (simpl in *; split; apply (Rmult_le_reg_l q); lra).
      replace (factors (S j + m) (q * y)) with (factor 1 y * factors (j + m) y).
      2: { unfold factors. cbn [Nat.add]. rewrite product_first. f_equal.
           - symmetry. apply (factor_scale q 1). lra.
           - apply product_ext. intros. symmetry.
             apply (factor_scale q). lra. }
      change (peak_size (S j)) with (peak_size j * factor 1 (q ^ S j)).
      pose proof (node_range j).
      pose proof (node_range (S j)).
      specialize (IHj y Hy).
      assert (0 <= factor 1 y <= factor 1 (q ^ S j))
        by (split; [apply factor_nonneg | apply factor_falls]; lra).
      nra.
  Qed.

  Lemma factors_below n x : 0 <= x <= q ^ n -> 0 <= factors n x.
  Proof.
    intros Hx. eapply product_le. intros i Hi.
    split; [|apply Rle_refl].
    pose proof (node_falls (S i) n Hi).
    apply factor_nonneg; [apply node_range | lra].
  Qed.

  Lemma find_gap n x : x <= 1 -> x < q ^ n \/ n = O \/ exists j, (j < n)%nat /\
    q ^ S j <= x <= q ^ j.
  Proof.
    intros Hx. induction n as [|n IH]; [auto|].
    destruct (Rlt_dec x (q ^ S n)); [auto|].
    do 2 right.
    destruct IH as [H|[->|(j & Hj & H)]].
    - exists n. split; [lia | lra].
    - exists O. split; [lia | simpl in *; lra].
    - exists j. split; [lia | lra].
  Qed.

  Lemma peak_size_exp n : peak_size n <= exp (-2 * ((1 - q ^ S n) / (1 - q) - 1)).
  Proof.
    replace (_ / _ - 1) with (sum n (fun i => q ^ S i)).
    2: { induction n; cbn [sum]; [|rewrite IHn]; simpl; field; lra. }
    rewrite <- sum_scale, <- product_exp.
    apply product_le. intros i _.
    split; [apply node_factor | apply factor_le_exp; left; apply node_range].
  Qed.
End Geometric.
