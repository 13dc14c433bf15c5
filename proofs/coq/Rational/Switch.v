(** Lemma 3.7: hat functions switch between local approximations. Lemma 3.5: so does 1/x. *)

From Exactnet Require Export Rational.Series.

(** * The recipe *)

Definition rise (a : nat -> R) (i : nat) (x : R) : R :=
  (relu (x - a i) - relu (x - a (S i))) / (a (S i) - a i).
Definition hat (a : nat -> R) (i : nat) (x : R) : R := rise a i x - rise a (S i) x.
Definition switch (m n : nat) (a : nat -> R) (B : R) (branch : nat -> R) (x : R) : R :=
  sum n (fun i => B * multiply m (hat a i x) (branch i / B)).

Definition dyadic (k i : nat) : R := 2 ^ i / 2 ^ (k + 1).
Definition reciprocal (doubling : bool) (k : nat) (eps x : R) : R :=
  clip 1 (2 ^ k)
    (switch (levels (3 * 2 ^ (k + 1) / eps)) (k + 1) (dyadic k) (2 ^ (k + 1))
       (fun i => scaled_series doubling (3 / 4) (2 / 2 ^ k * eps / 3) (dyadic k (S (S i))) x) x).

(** * What it computes *)

Lemma rise_cases a i x :
  a i < a (S i) -> 0 <= rise a i x <= 1 /\ (x <= a i -> rise a i x = 0) /\
    (a (S i) <= x -> rise a i x = 1).
Proof.
  intros Ha. unfold rise.
  split; [apply div_in_unit; by_cases|].
  split; intros Hx.
  - rewrite !relu_zero; lra.
  - rewrite !relu_id by lra. field. lra.
Qed.

Lemma hat_cases a i x :
  a i < a (S i) < a (S (S i)) -> 0 <= hat a i x <= 1 /\ (~ a i < x < a (S (S i)) -> hat a i x = 0).
Proof.
  intros [H1 H2].
  pose proof (rise_cases a i x H1).
  pose proof (rise_cases a (S i) x H2).
  unfold hat. destruct (Rle_dec x (a (S i))); lra.
Qed.

Lemma switch_close m n a B branch x target eps :
  0 < B -> (forall i, (i <= n)%nat -> a i < a (S i)) -> a 1%nat <= x <= a n ->
  (forall i, (i < n)%nat -> a i <= x <= a (S (S i)) ->
    0 <= branch i <= B /\ Rabs (branch i - target) <= eps) ->
  Rabs (switch m n a B branch x - target) <= eps + 2 * (B * / 4 ^ m).
Proof.
  intros HB Ha Hx Hbranch. pose proof (unit_error_pos m).
  (* The hats sum to 1. *)
  assert (Ehats : sum n (fun i => hat a i x) = 1).
  { unfold hat. rewrite (sum_telescope n (fun i => rise a i x)).
    pose proof (rise_cases a 0 x (Ha 0%nat ltac:(lia))).
    pose proof (rise_cases a n x (Ha n ltac:(lia))).
    lra. }
  (* [near i] is at least 1 under hat i, and its sum telescopes to at most 2. *)
  pose (passed i := if Rlt_dec (a i) x then 1 else 0).
  pose (near i := (passed i - passed (S i)) + (passed (S i) - passed (S (S i)))).
  assert (Hnear : sum n near <= 2).
  { unfold near.
    rewrite sum_plus, sum_telescope, (sum_telescope n (fun i => passed (S i))).
    unfold passed. repeat destruct (Rlt_dec _ _); lra. }
  replace target with (sum n (fun i => target * hat a i x)) by (rewrite sum_scale, Ehats; ring).
  eapply Rle_trans; [apply (sum_close _ _ _ (fun i => eps * hat a i x + B * / 4 ^ m * near i))|].
  2: { rewrite sum_plus, !sum_scale, Ehats.
       assert (0 < B * / 4 ^ m) by nra. nra. }
  intros i Hi.
  assert (Hknots : a i < a (S i) < a (S (S i))) by (split; apply Ha; lia).
  destruct (hat_cases a i x Hknots) as [Hhat Houtside].
  destruct (classic (a i < x < a (S (S i)))) as [Hin|Hout].
  - replace (near i) with 1 by (unfold near, passed; repeat destruct (Rlt_dec _ _); lra).
    destruct (Hbranch i Hi) as [Hrange Hclose%Rabs_le_between]; [lra|].
    destruct (multiply_close m _ _ Hhat (div_in_unit _ B HB Hrange))
      as [_ Hproduct%Rabs_le_between].
    set (w := multiply _ _ _) in *.
    replace (B * w) with (B * (w - hat a i x * (branch i / B)) + hat a i x * branch i)
      by (field; lra).
    set (miss := w - _) in *. clearbody miss.
    apply Rabs_le_between.
    clear - HB Hhat Hclose Hproduct. nra.
  - (* Away from its knot a branch is multiplied by exactly 0, whatever its value. *)
    assert (0 <= near i) by (unfold near, passed; repeat destruct (Rlt_dec _ _); lra).
    rewrite multiply_zero, Houtside by auto.
    assert (0 < B * / 4 ^ m) by nra.
    apply Rabs_le_between. nra.
Qed.

Lemma dyadic_facts k i : 0 < dyadic k i /\ dyadic k (S i) = 2 * dyadic k i /\
  / 2 ^ k / 2 <= dyadic k i.
Proof.
  pose proof (two_pow_ge_1 i).
  pose proof (Rinv_0_lt_compat _ (two_pow_pos k)).
  unfold dyadic, Rdiv.
  rewrite pow_add, Rinv_mult. simpl.
  rewrite Rmult_1_r. nra.
Qed.

Lemma reciprocal_close doubling k eps x :
  0 < eps -> / 2 ^ k <= x <= 1 ->
  1 <= reciprocal doubling k eps x <= 2 ^ k /\ Rabs (reciprocal doubling k eps x - / x) <= eps.
Proof.
  intros Heps Hx.
  pose proof (two_pow_pos k) as HK.
  pose proof (Rinv_0_lt_compat _ HK).
  apply clip_within.
  { split; [rewrite <- Rinv_1 | rewrite <- (Rinv_inv (2 ^ k))]; apply Rinv_le_contravar; lra. }
  pose proof (levels_enough (3 * 2 ^ (k + 1)) eps Heps).
  eapply Rle_trans; [apply switch_close with (eps := eps / 3) | lra].
  - apply two_pow_pos.
  - intros i _. pose proof (dyadic_facts k i). lra.
  - unfold dyadic. rewrite pow_add.
    split; [apply div_le | apply le_div]; try nra.
    replace (2 ^ 1) with (/ 2 ^ k * (2 ^ k * 2)) at 1 by (field; lra).
    nra.
  - (* Each branch covers a quarter of its top knot up to that knot. *)
    intros i _ Hin.
    destruct (dyadic_facts k i) as (? & ? & ?), (dyadic_facts k (S i)) as (? & ? & _).
    set (top := dyadic k (S (S i))) in *.
    destruct (scaled_series_close doubling (3 / 4) (2 / 2 ^ k * eps / 3) top x) as [Hrange Hclose];
      try nra.
    assert (2 ^ k * / 2 ^ k = 1) by (field; lra).
    split; [split; [easy|]|].
    + apply (Rle_trans _ _ _ (proj2 Hrange)), div_le; [lra|].
      rewrite pow_add. nra.
    + apply (Rle_trans _ _ _ Hclose), div_le; nra.
Qed.

(** * Its nodes *)

Lemma build_switch s k l m n a B (branch : nat -> point -> R) u :
  has s k u -> (forall i, (i < n)%nat -> has s (k + l) (branch i)) ->
  builds s (n * (6 * m + 3) + 2)
    (fun s' => has s' (k + Nat.max 1 l + m + 2)
      (fun x => switch m n a B (fun i => branch i x) (u x))).
Proof.
  intros Hu Hbranch.
  eapply builds_then;
    [apply (build_family (n + 2) 1 (k + 1) (fun i x => relu (u x - a i))) | lia |].
  { intros i s' _ Hkeeps. apply Hkeeps in Hu.
    apply build_relu. available. }
  intros s1 Hkeeps1 Hramps.
  eapply builds_then; [apply (build_family n (6 * m + 2) (k + Nat.max 1 l + m + 2)
                                (fun i x => multiply m (hat a i (u x)) (branch i x / B))) | lia |].
  { intros i s' Hi Hkeeps. apply build_multiply; apply Hkeeps.
    - unfold hat, rise.
      affine; (eapply has_deeper; [apply Hramps|]; lia).
    - affine. eapply has_deeper; [apply Hkeeps1, Hbranch|]; lia. }
  intros s2 _ Hproducts. apply builds_done.
  unfold switch. affine. auto.
Qed.

Lemma build_reciprocal s l doubling k eps u :
  0 < eps -> has s l u ->
  builds s (fst (reciprocal_budget doubling k eps))
    (fun s' => has s' (l + snd (reciprocal_budget doubling k eps))
      (fun x => reciprocal doubling k eps (u x))).
Proof.
  intros Heps Hu.
  unfold reciprocal_budget, reciprocal, switch_budget.
  cbn [fst snd].
  set (eta := 2 / 2 ^ k * eps / 3).
  set (one := series_budget _ _ _).
  set (m := levels _).
  assert (0 < eta) by (pose proof (Rinv_0_lt_compat _ (two_pow_pos k)); unfold eta; nra).
  pose (branch i x := scaled_series doubling (3 / 4) eta (dyadic k (S (S i))) (u x)).
  eapply builds_then; [apply (build_family (k + 1) (fst one) (l + snd one) branch) | lia |].
  { intros i s' _ Hkeeps. apply build_scaled_series; auto. lra. }
  intros s1 Hkeeps Hbranches. apply Hkeeps in Hu.
  build (build_switch _ l (snd one) m (k + 1) (dyadic k) (2 ^ (k + 1)) branch u).
  build (build_clip _ (l + Nat.max 1 (snd one) + m + 2) 1 (2 ^ k)
           (fun x => switch m (k + 1) (dyadic k) (2 ^ (k + 1)) (fun i => branch i x) (u x))).
  built.
Qed.

(** * The lemmas *)

Theorem rational_lemma_3_7_holds : rational_lemma_3_7.
Proof.
  intros eps B n a f branch sizes k Heps HB Hn Ha Hbranch.
  pose proof (levels_enough B eps Heps).
  set (m := levels _) in *.
  destruct (finish_one_input (switch_budget n (list_sum (map sizes (seq 0 n))) k m)
              (fun x => switch m n a B (fun i => output1 (branch i) x) x)) as (g & Hg & E).
  { intros s u Hu. cbn [switch_budget fst snd].
    eapply builds_then;
      [apply (build_each (seq 0 n) sizes k (fun i x => output1 (branch i) (u x))) | lia |].
    - intros i s' Hi%in_seq Hkeeps.
      apply build_copy; [apply Hbranch; lia | auto].
    - intros s1 Hkeeps Hcopies.
      eapply builds_more; [apply (build_switch s1 0 k); [auto|] | lia].
      intros i Hi. apply Hcopies, in_seq. lia. }
  exists g. split; [easy|]. intros x Hx. rewrite E.
  eapply Rle_trans; [apply switch_close with (eps := eps); auto | lra].
  intros i Hi. now apply Hbranch.
Qed.

Theorem rational_lemma_3_5_holds : rational_lemma_3_5.
Proof.
  intros doubling eps k Heps.
  destruct (finish_one_input (reciprocal_budget doubling k eps) (reciprocal doubling k eps))
    as (g & Hg & E).
  { intros s u. now apply (build_reciprocal s 0). }
  exists g. split; [easy|]. intros x Hx.
  rewrite E. now apply reciprocal_close.
Qed.
