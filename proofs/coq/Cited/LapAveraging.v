(** lap-averaging: against a fast sawtooth, g's distance is nearly that from a uniform level. *)

From Exactnet Require Import Cited.Laps.

Lemma integral_abs a b c :
  a <= c <= b -> integral (fun y => Rabs (y - c)) a b = ((c - a) ^ 2 + (b - c) ^ 2) / 2.
Proof.
  intros Hc. rewrite (integral_split _ a c b) by continuity.
  rewrite (integral_linear _ (-1) c a), (integral_linear _ 1 (- c) c); intros; by_cases.
Qed.

Lemma mean_distance_is_mean c : mean_distance c = integral (fun y => Rabs (y - c)) 0 1.
Proof.
  unfold mean_distance.
  destruct (Rle_dec c 0); [|destruct (Rle_dec 1 c)].
  - rewrite (integral_linear _ 1 (- c)), relu_zero; intros; by_cases.
  - rewrite (integral_linear _ (-1) c), relu_zero; intros; by_cases.
  - rewrite integral_abs, relu_id; by_cases.
Qed.

Lemma mean_distance_contracts c c' : Rabs (mean_distance c - mean_distance c') <= Rabs (c - c').
Proof.
  rewrite !mean_distance_is_mean. eapply Rle_trans.
  - apply (integral_close _ _ (fun _ => Rabs (c - c'))); try continuity; intros; by_cases.
  - rewrite integral_const. lra.
Qed.

Lemma mean_distance_continuous : continuity mean_distance.
Proof.
  apply (lipschitz_continuous _ 1). intros.
  rewrite Rmult_1_l.
  apply mean_distance_contracts.
Qed.
#[local] Hint Resolve mean_distance_continuous : continuity.

Lemma one_level_close y c : 0 <= y <= 1 -> Rabs (Rabs (y - c) - mean_distance c) <= 1 / 2.
Proof.
  intros Hy.
  replace (Rabs (y - c)) with (integral (fun _ => Rabs (y - c)) 0 1)
    by (rewrite integral_const; ring).
  rewrite mean_distance_is_mean. eapply Rle_trans.
  - apply (integral_close _ _ (fun z => Rabs (z - y))); try continuity; intros; by_cases.
  - rewrite integral_abs by easy. nra.
Qed.

Section Lipschitz.
  Variables (k : nat) (g : R -> R) (mu : R).
  Hypothesis lipschitz : forall x y, Rabs (g x - g y) <= mu * Rabs (x - y).
  Let g_continuous := lipschitz_continuous g mu lipschitz.
  Let gap a b := integral (fun x => Rabs (sawtooth k x - g x)) a b
                 - integral (fun x => mean_distance (g x)) a b.

  (** For a constant the two integrals agree, and g is near its value at the lap's midpoint. *)
  Lemma one_lap j : (j < 2 ^ k)%nat ->
    Rabs (gap (joint k j) (joint k (S j))) <= mu / 2 ^ k / 2 ^ k / 2.
  Proof.
    intros Hj. pose proof (joint_order k j Hj).
    pose proof (joint_next k j) as Elength.
    pose proof (fun c => lap_integral (fun y => Rabs (y - c)) k j ltac:(continuity) Hj)
      as Econstant.
    set (a := joint k j) in *.
    set (b := joint k (S j)) in *.
    set (mid := (a + b) / 2).
    assert (Edrift : integral (fun x => mu * Rabs (x - mid)) a b = mu / 2 ^ k / 2 ^ k / 4).
    { rewrite integral_scale, integral_abs by (continuity || unfold mid; lra).
      unfold mid. rewrite Elength. field.
      apply Rgt_not_eq, two_pow_pos. }
    assert (Hfirst : Rabs (integral (fun x => Rabs (sawtooth k x - g x)) a b
                           - integral (fun x => Rabs (sawtooth k x - g mid)) a b)
                             <= mu / 2 ^ k / 2 ^ k / 4).
    { rewrite <- Edrift.
      apply integral_close; try continuity; [lra|].
      intros x _.
      eapply Rle_trans; [|apply lipschitz]. clear.
      by_cases. }
    assert (Hsecond : Rabs (integral (fun x => mean_distance (g x)) a b
                            - integral (fun _ => mean_distance (g mid)) a b)
                              <= mu / 2 ^ k / 2 ^ k / 4).
    { rewrite <- Edrift.
      apply integral_close; try continuity; [lra|].
      intros x _.
      eapply Rle_trans; [apply mean_distance_contracts | apply lipschitz]. }
    rewrite Econstant, <- mean_distance_is_mean in Hfirst.
    rewrite integral_const in Hsecond.
    replace (b - a) with (/ 2 ^ k) in Hsecond by lra.
    apply Rabs_le_between in Hfirst, Hsecond.
    apply Rabs_le_between. unfold gap. lra.
  Qed.

  Lemma first_laps n : (n <= 2 ^ k)%nat -> Rabs (gap 0 (joint k n)) <= joint k n * (mu / 2 ^ k / 2).
  Proof.
    induction n; intros Hn; [unfold gap; rewrite joint_first, !integral_point; by_cases|].
    specialize (IHn ltac:(lia)).
    pose proof (one_lap n Hn) as Hlap.
    apply Rabs_le_between in IHn, Hlap.
    apply Rabs_le_between. unfold gap in *.
    rewrite !(integral_split _ 0 (joint k n) (joint k (S n))) by continuity.
    rewrite joint_next in *. lra.
  Qed.

  Lemma all_laps : Rabs (gap 0 1) <= averaging_slack k mu.
  Proof.
    unfold averaging_slack. apply Rmin_case.
    - pose proof (first_laps _ (le_n _)) as H.
      rewrite joint_last in H. lra.
    - eapply Rle_trans; [apply (integral_close _ _ (fun _ => 1 / 2)); try continuity|].
      + lra.
      + intros. apply one_level_close, sawtooth_range. lra.
      + rewrite integral_const. lra.
  Qed.
End Lipschitz.

Theorem lap_averaging_holds : lap_averaging.
Proof.
  intros k g mu Hg.
  assert (Hmu : 0 <= mu).
  { specialize (Hg 1 0 ltac:(lra) ltac:(lra)).
    rewrite Rminus_0_r, Rabs_R1 in Hg.
    by_cases. }
  (* Extend g to the whole line, with the same constant. *)
  set (h := fun x => g (clamp 0 1 x)).
  assert (Hh : forall x y, Rabs (h x - h y) <= mu * Rabs (x - y)).
  { intros x y.
    eapply Rle_trans; [apply Hg; apply clamp_range; lra|].
    apply Rmult_le_compat_l; [easy | apply clamp_contracts]. }
  pose proof (lipschitz_continuous h mu Hh).
  do 2 eexists.
  split; [|split]; [| | apply (all_laps k h mu Hh)].
  all: eapply integrates_ext; [apply integral_exists; continuity | lra |].
  all: intros x Hx; unfold h; now rewrite clamp_id by lra.
Qed.
