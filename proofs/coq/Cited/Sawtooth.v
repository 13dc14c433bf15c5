(** descartes-oscillation, part 2: few terms cannot follow the sawtooth.

    On each lap, g pays for the levels that it does not reach. No level is reached on t laps. *)

From Exactnet Require Export Cited.Descartes Cited.Laps.

(** What reaching the level y is worth: min(y, 1 - y). *)
Definition worth (y : R) : R := 1 / 2 - Rabs (y - 1 / 2).

Lemma worth_continuous : continuity worth.
Proof. unfold worth. continuity. Qed.
#[local] Hint Resolve worth_continuous : continuity.

Lemma worth_total : integral worth 0 1 = 1 / 4.
Proof.
  rewrite (integral_split _ 0 (1 / 2) 1) by continuity.
  rewrite (integral_linear _ 1 0 0), (integral_linear _ (-1) 1 (1 / 2)); unfold worth; intros;
    by_cases.
Qed.

(** The distance from y to [m,M] integrates to at least the worth of the levels outside it. *)
Lemma missed_levels m M :
  0 <= m <= M -> M <= 1 ->
  1 / 4 - integral worth m M <= integral (fun y => relu (m - y) + relu (y - M)) 0 1.
Proof.
  intros Hm HM. rewrite <- worth_total.
  rewrite !(integral_split _ 0 m 1), !(integral_split _ m M 1) by continuity.
  assert (Hlow : integral worth 0 m <= integral (fun y => y) 0 m).
  { apply integral_le; try continuity; unfold worth; intros; by_cases. }
  assert (Hhigh : integral worth M 1 <= integral (fun y => 1 - y) M 1).
  { apply integral_le; try continuity; unfold worth; intros; by_cases. }
  rewrite (integral_linear (fun y => y) 1 0) in Hlow by (intros; lra).
  rewrite (integral_linear (fun y => 1 - y) (-1) 1) in Hhigh by (intros; lra).
  set (gap := fun y => relu (m - y) + relu (y - M)).
  rewrite (integral_linear gap (-1) m 0), (integral_linear gap 0 0 m),
    (integral_linear gap 1 (- M) M).
  all: unfold gap; intros; by_cases.
Qed.

Definition inside (m M y : R) : nat := if Rlt_dec m y then if Rlt_dec y M then 1 else 0 else 0.

Lemma inside_cases m M y : m < y < M /\ inside m M y = 1%nat \/ ~ m < y < M /\ inside m M y = 0%nat.
Proof. unfold inside. destruct (Rlt_dec m y), (Rlt_dec y M); tauto. Qed.

Lemma inside_integrates m M :
  0 <= m <= M -> M <= 1 ->
    integrates (fun y => INR (inside m M y) * worth y) 0 1 (integral worth m M).
Proof.
  intros Hm HM.
  apply integrates_eq with ((m - 0) * 0 + (integral worth m M + (1 - M) * 0)); [|ring].
  apply integrates_join with m; [|apply integrates_join with M].
  1,3: apply (integrates_ext _ _ _ _ _ (integrates_const _ _ _)); [lra|].
  3: apply (integrates_ext _ _ _ _ _ (integral_exists _ _ _ worth_continuous)); [lra|].
  all: intros y Hy; destruct (inside_cases m M y) as [[? ->]|[? ->]]; simpl; lra.
Qed.

Section Rival.
  Variables (k t : nat) (g : R -> R).
  Hypothesis (t_positive : (1 <= t)%nat) (g_continuous : continuity g) (g_seldom : seldom t g).
  Let error := integral (fun x => Rabs (sawtooth k x - g x)).

  (** Here [m,M] is the range of g on the lap, clamped to [0,1]. *)
  Lemma one_lap j :
    (j < 2 ^ k)%nat -> exists m M, 0 <= m <= M /\ M <= 1 /\
    (1 / 4 - integral worth m M) / 2 ^ k <= error (joint k j) (joint k (S j)) /\
    forall y, m < y < M ->
      (exists z, joint k j < z < joint k (S j) /\ g z = y) /\ exists x, 0 < x <= 1 /\ g x <> y.
  Proof.
    intros Hj. pose proof (joint_order k j Hj) as Hlap.
    destruct (continuity_ab_min g (joint k j) (joint k (S j))) as (low & Hmin & Hlow);
      [lra | auto |].
    destruct (continuity_ab_maj g (joint k j) (joint k (S j))) as (high & Hmax & Hhigh);
      [lra | auto |].
    pose proof (Hmin high Hhigh).
    set (m := clamp 0 1 (g low)).
    set (M := clamp 0 1 (g high)).
    assert (Hrange : 0 <= m <= M /\ M <= 1 /\
                     (0 < m -> m <= g low) /\ (m < 1 -> g low <= m) /\
                     (0 < M -> M <= g high) /\ (M < 1 -> g high <= M)).
    { unfold m, M, clamp, Rmin.
      destruct (Rle_dec (g low) 1), (Rle_dec (g high) 1); by_cases. }
    clearbody m M. exists m, M. split; [easy|].
    split; [easy|]. split.
    - eapply Rle_trans.
      { apply Rmult_le_compat_r;
          [left; apply Rinv_0_lt_compat, two_pow_pos | now apply missed_levels]. }
      fold (integral (fun y => relu (m - y) + relu (y - M)) 0 1 / 2 ^ k).
      rewrite <- (lap_integral _ k j) by (easy || continuity).
      apply integral_le; [continuity | continuity | lra |].
      intros x Hx.
      assert (g low <= g x <= g high) by (split; [apply Hmin | apply Hmax]; lra).
      assert (0 <= sawtooth k x <= 1) by (apply sawtooth_range; lra).
      by_cases.
    - intros y Hy. assert (Hbetween : g low < y < g high) by lra.
      destruct (intermediate_value g low high y) as (z & Hz & Ez); auto.
      split.
      + exists z. split; [by_cases | easy].
      + destruct (Rle_dec low high); [exists high | exists low]; split; by_cases.
  Qed.

  (** [times y] counts the laps so far that reach y. *)
  Lemma first_laps n :
    (n <= 2 ^ k)%nat -> exists (times : R -> nat) I,
    integrates (fun y => INR (times y) * worth y) 0 1 I /\
    (INR n / 4 - I) / 2 ^ k <= error 0 (joint k n) /\
    forall y, (times y < t)%nat /\ roots_below (fun x => g x - y) (times y) (joint k n).
  Proof.
    induction n; intros Hn.
    { exists (fun _ => O), (0 * integral worth 0 1).
      split; [|split; [|easy]].
      - apply integrates_scale, integral_exists, worth_continuous.
      - unfold error.
        rewrite joint_first, integral_point. simpl.
        lra. }
    destruct IHn as (times & I & HI & Herror & Htimes); [lia|].
    destruct (one_lap n Hn) as (m & M & Hm & HM & Hlap & Hreached).
    pose proof (joint_order k n Hn).
    exists (fun y => inside m M y + times y)%nat, (integral worth m M + I).
    split; [|split].
    - apply (integrates_ext _ _ _ _ _
        (integrates_plus _ _ _ _ _ _ (inside_integrates m M Hm HM) HI)).
      + lra.
      + intros. rewrite plus_INR. ring.
    - unfold error in *.
      rewrite (integral_split _ 0 (joint k n)), S_INR by continuity.
      lra.
    - intros y.
      destruct (Htimes y) as [Hfew Hroots], (inside_cases m M y) as [[Hy ->]|[_ ->]].
      2: { split; [easy|].
           apply (roots_below_weaken _ _ _ _ _ Hroots); auto.
           lra. }
      (* One more root. It cannot be the t-th, since g is not constant. *)
      destruct (Hreached y Hy) as [(z & Hz & Ez) (x & Hx & Hne)].
      assert (Hmore : roots_below (fun x => g x - y) (1 + times y) (joint k (S n))).
      { exists z. repeat split; try lra.
        apply (roots_below_weaken _ _ _ _ _ Hroots); auto.
        lra. }
      split; [|easy].
      enough (1 + times y <> t)%nat by lia.
      intros E. rewrite E in Hmore.
      apply Hne, (g_seldom y (joint k (S n))); auto. lra.
  Qed.

  Lemma sawtooth_far : sawtooth_distance k t <= error 0 1.
  Proof.
    destruct (first_laps (2 ^ k) (le_n _)) as (times & I & HI & Herror & Htimes).
    rewrite joint_last, INR_two_pow in Herror.
    assert (Htotal : I <= (INR t - 1) * integral worth 0 1).
    { apply (integrates_le _ _ _ _ _ _ HI
        (integrates_scale _ _ _ _ _ (integral_exists _ _ _ worth_continuous))).
      - lra.
      - intros y Hy. destruct (Htimes y) as [Hfew%INR_gap _].
        apply Rmult_le_compat_r; unfold worth; by_cases. }
    rewrite worth_total in Htotal. pose proof (two_pow_pos k).
    eapply Rle_trans; [|exact Herror]. apply le_div; [easy|].
    replace (_ * _) with ((2 ^ k - (INR t - 1)) / 4) by (unfold sawtooth_distance; field; lra).
    lra.
  Qed.
End Rival.

Theorem descartes_sawtooth_holds : descartes_sawtooth.
Proof.
  intros k t. apply far_from_all_rationals.
  - apply sawtooth_continuous.
  - apply sawtooth_range.
  - intros. now apply sawtooth_far.
Qed.
