(** Lemma 3.6: the geometric series for 1/(1 - u), term by term or by doubling. *)

From Coq Require Import ZifyNat.
From Exactnet Require Export Rational.Products.

(** * The recipe *)

Definition term_by_term (m n : nat) (u : R) : R :=
  1 + sum (n - 1) (fun i => power m (Pos.of_succ_nat i) u).

(** Nearly u^(2^j), and the mean of the first 2^(j+1) terms. *)
Fixpoint squared_often (m j : nat) (u : R) : R :=
  match j with O => u | S j => relu (square m (squared_often m j u)) end.
Fixpoint mean_term (m j : nat) (u : R) : R :=
  match j with
  | O => (1 + u) / 2
  | S i => (mean_term m i u + multiply m (mean_term m i u) (squared_often m j u)) / 2
  end.

Definition series (doubling : bool) (m n : nat) (ratio u : R) : R :=
  clip 1 (/ (1 - ratio)) (if doubling then INR n * mean_term m (Nat.log2 n - 1) u
    else term_by_term m n u).

Definition planned_series (doubling : bool) (ratio eps u : R) : R :=
  let n := series_length doubling ratio eps in series doubling (levels (INR n ^ 2 / eps)) n ratio u.

(** * What it computes *)

Lemma term_by_term_close m n u :
  0 <= u <= 1 -> Rabs (term_by_term m (S n) u - sum (S n) (pow u)) <= INR (S n) ^ 2 / 2 * / 4 ^ m.
Proof.
  intros Hu. unfold term_by_term.
  replace (S n - 1)%nat with n by lia.
  pose proof (unit_error_pos m).
  induction n; [simpl; by_cases|].
  destruct (power_close m (Pos.of_succ_nat n) u Hu) as (_ & _ & Hterm).
  rewrite SuccNat2Pos.id_succ in Hterm.
  apply Rabs_le_between in IHn, Hterm.
  apply Rabs_le_between.
  rewrite (S_INR (S n)). cbn [sum] in *. lra.
Qed.

Lemma squared_often_close m j u : 0 <= u <= 1 ->
  product_of m (2 ^ j) (squared_often m j u) (u ^ 2 ^ j).
Proof.
  intros Hu.
  induction j; [simpl; rewrite Rmult_1_r; now apply product_of_one|].
  replace (2 ^ S j)%nat with (2 ^ j + 2 ^ j)%nat by (simpl; lia).
  replace (2 ^ S j) with (2 ^ j + 2 ^ j) by (simpl; ring).
  rewrite pow_add.
  now apply product_of_square.
Qed.

Lemma mean_term_close m j u :
  0 <= u <= 1 -> product_of m (2 ^ j) (mean_term m j u) (sum (2 ^ S j) (pow u) / 2 ^ S j).
Proof.
  intros Hu. induction j.
  { replace (sum _ _ / _) with ((1 + u) / 2) by (simpl; field).
    apply product_of_one. lra. }
  (* The second half of the terms is the first half times u^(2^(j+1)). *)
  set (mean := sum (2 ^ S j) (pow u) / 2 ^ S j) in *.
  replace (sum _ _ / _) with ((mean + mean * u ^ 2 ^ S j) / 2).
  2: { replace (2 ^ S (S j))%nat with (2 ^ S j + 2 ^ S j)%nat by (simpl; lia).
       rewrite sum_split, (sum_ext _ _ _ (fun i _ => pow_add u (2 ^ S j) i)), sum_scale.
       change (2 ^ S (S j)) with (2 * 2 ^ S j).
       unfold mean. field.
       apply Rgt_not_eq, two_pow_pos. }
  destruct (product_of_multiply _ _ _ _ _ _ _ IHj (squared_often_close m (S j) u Hu))
    as (? & ? & Hproduct).
  destruct IHj as (? & ? & Hmean).
  apply Rabs_le_between in Hproduct, Hmean.
  cbn [mean_term].
  change (2 ^ S j) with (2 * 2 ^ j) in *.
  split; [|split; [|apply Rabs_le_between]]; lra.
Qed.

Lemma series_length_spec doubling ratio eps :
  0 <= ratio < 1 -> 0 < eps ->
  let n := series_length doubling ratio eps in
  (2 <= n)%nat /\ ratio ^ n / (1 - ratio) <= eps / 2 /\
    (doubling = true -> exists j, n = (2 ^ S j)%nat).
Proof.
  intros Hratio Heps. unfold series_length.
  set (least := least_power _ _).
  set (n := Nat.max 2 least).
  assert (Hlong : forall l, (n <= l)%nat -> ratio ^ l / (1 - ratio) <= eps / 2).
  { intros l Hl. apply div_le; [lra|].
    destruct Hratio as [[Hpos| <-] Hratio]; [|rewrite pow_i by lia; lra].
    assert (H : (least <= l)%nat) by lia.
    apply least_power_le in H.
    - rewrite pow_inv in H.
      apply Rle_div_l in H; [|nra].
      rewrite Rmult_comm in H.
      apply (Rle_div_r 2 _ (ratio ^ l)) in H; [lra | now apply pow_lt].
    - rewrite <- Rinv_1. apply Rinv_lt_contravar; lra. }
  destruct doubling; [|split; [lia|]; split; [auto | easy]].
  pose proof (Nat.log2_up_spec n ltac:(lia)) as [_ Hpower].
  split; [lia|]. split; [auto|].
  intros _.
  destruct (Nat.log2_up n) as [|j]; [simpl in Hpower; lia | now exists j].
Qed.

Lemma series_close doubling ratio eps u :
  0 <= u <= ratio -> ratio < 1 -> 0 < eps ->
  1 <= planned_series doubling ratio eps u <= / (1 - ratio) /\
  Rabs (planned_series doubling ratio eps u - / (1 - u)) <= eps.
Proof.
  intros Hu Hratio Heps. unfold planned_series.
  destruct (series_length_spec doubling ratio eps) as (Hn & Htail & Hdoubling); [lra | easy |].
  set (n := series_length _ _ _) in *.
  clearbody n.
  pose proof (levels_enough (INR n ^ 2) eps Heps).
  set (m := levels _) in *. clearbody m.
  apply clip_within; [split; [rewrite <- Rinv_1 at 1|]; apply Rinv_le_contravar; lra|].
  (* Half of eps pays for the missing terms. *)
  assert (Esum : sum n (pow u) = / (1 - u) - u ^ n / (1 - u)).
  { clear - Hu Hratio.
    induction n; simpl; [|rewrite IHn]; field; lra. }
  assert (0 <= u ^ n / (1 - u) <= ratio ^ n / (1 - ratio)).
  { pose proof (pow_le u n (proj1 Hu)).
    pose proof (pow_incr u ratio n Hu).
    split; [apply div_nonneg; lra | apply div_le_div; nra]. }
  (* The other half pays for the products. *)
  set (total := if doubling then _ else _).
  enough (Rabs (total - sum n (pow u)) <= INR n ^ 2 / 2 * / 4 ^ m) as ?%Rabs_le_between
    by (apply Rabs_le_between; lra).
  subst total.
  destruct doubling; [|destruct n; [lia | apply term_by_term_close; lra]].
  destruct (Hdoubling eq_refl) as [j ->].
  rewrite Nat.log2_pow2, INR_two_pow by lia.
  replace (S j - 1)%nat with j by lia.
  destruct (mean_term_close m j u) as (_ & _ & Hmean); [lra|].
  pose proof (two_pow_pos j) as Hcount.
  pose proof (unit_error_pos m) as Hunit.
  change (2 ^ S j) with (2 * 2 ^ j) in *.
  replace (_ - _) with (2 * 2 ^ j * (mean_term m j u - sum (2 ^ S j) (pow u) / (2 * 2 ^ j)))
    by (field; lra).
  eapply Rle_trans; [apply abs_mult_le; [apply Req_le, Rabs_pos_eq; lra | exact Hmean]|].
  clear - Hcount Hunit. nra.
Qed.

(** * Its nodes *)

(** An even power costs one squaring more than those before it, and an odd one costs one product. *)
Lemma build_powers s k m u n :
  has s k u -> has s (k + m) (fun x => square m (u x / 2)) ->
  builds s (n / 2 * (2 * m + 1) + (n - 1) / 2 * (4 * m + 2))
    (fun s' => forall y, (Pos.to_nat y <= n)%nat ->
                 has s' (k + power_cost (m + 1) (m + 2) y) (fun x => power m y (u x))).
Proof.
  intros Hu Hshared. induction n; [apply builds_done; lia|].
  assert (n / 2 <= S n / 2 /\ (n - 1) / 2 <= (S n - 1) / 2)%nat by lia.
  eapply builds_then; [apply IHn | nia |].
  intros s1 Hkeeps Hbefore.
  apply Hkeeps in Hu, Hshared.
  clear IHn Hkeeps.
  pose proof (SuccNat2Pos.id_succ n) as Enext.
  set (next := Pos.of_succ_nat n) in *.
  clearbody next.
  eapply (builds_then _ _
    (fun s' => has s' (k + power_cost (m + 1) (m + 2) next) (fun x => power m next (u x))));
    [|apply le_n|].
  2: { intros s2 Hkeeps Hnew. apply builds_done. intros y Hy.
       destruct (Pos.eq_dec y next) as [->|]; [easy | apply Hkeeps, Hbefore; lia]. }
  destruct next as [y|y|]; cbn [power power_cost]; [| | built].
  - replace (S n / 2)%nat with (n / 2)%nat by lia.
    replace ((S n - 1) / 2)%nat with (S ((n - 1) / 2)) by lia.
    specialize (Hbefore y~0%positive ltac:(lia)).
    cbn [power power_cost] in Hbefore.
    set (l := (k + (power_cost (m + 1) (m + 2) y + (m + 1)))%nat) in *.
    build (build_multiply_shared _ l m (fun x => relu (square m (power m y (u x)))) u).
    built.
  - replace (S n / 2)%nat with (S (n / 2)) by lia.
    replace ((S n - 1) / 2)%nat with ((n - 1) / 2)%nat by lia.
    specialize (Hbefore y ltac:(lia)).
    build (build_squared _ (k + power_cost (m + 1) (m + 2) y) m (fun x => power m y (u x))).
    built.
Qed.

Lemma build_mean_term s k m j u :
  has s k u ->
  builds s (j * (8 * m + 3))
    (fun s' => has s' (k + j * (m + 2) + m + 1) (fun x => mean_term m j (u x)) /\
                                        has s' (k + j * (m + 1))
                                          (fun x => squared_often m j (u x))).
Proof.
  intros Hu.
  induction j; cbn [mean_term squared_often]; [apply builds_done; split; available|].
  build IHj as s1 Hkeeps [Hmean Hpower].
  build (build_squared _ (k + j * (m + 1)) m (fun x => squared_often m j (u x))).
  build (build_multiply _ (k + j * (m + 2) + m + 1) m (fun x => mean_term m j (u x))
                        (fun x => relu (square m (squared_often m j (u x))))).
  apply builds_done. split; available.
Qed.

Lemma build_series s k doubling ratio eps u :
  0 <= ratio < 1 -> 0 < eps -> has s k u ->
  builds s (fst (series_budget doubling ratio eps))
    (fun s' => has s' (k + snd (series_budget doubling ratio eps))
      (fun x => planned_series doubling ratio eps (u x))).
Proof.
  intros Hratio Heps Hu.
  destruct (series_length_spec doubling ratio eps Hratio Heps) as [Hn _].
  unfold planned_series, series_budget, series.
  set (n := series_length _ _ _) in *.
  set (m := levels _).
  clearbody m n. destruct doubling; cbn [fst snd].
  - pose proof (Nat.log2_pos n Hn).
    destruct (Nat.log2 n) as [|j]; [lia|].
    replace (S j - 1)%nat with j by lia.
    build (build_mean_term _ k m j u) as s1 Hkeeps [Hmean _].
    build (build_clip _ (k + j * (m + 2) + m + 1) 1 (/ (1 - ratio))
      (fun x => INR n * mean_term m j (u x))).
    built.
  - replace (n - 2)%nat with (n - 1 - 1)%nat by lia.
    pose proof (Nat.le_0_l ((n - 1) / 2 * (2 * m + 1) + (n - 1 - 1) / 2 * (4 * m + 2))).
    build (build_square _ k m (fun x => u x / 2)).
    build (build_powers _ k m u (n - 1)) as s2 Hkeeps2 Hpowers.
    assert (Htotal : has s2 (k + Nat.log2 (n - 1) * (2 * m + 3)) (fun x => term_by_term m n (u x))).
    { unfold term_by_term. affine.
      eapply has_deeper; [apply Hpowers; lia|].
      pose proof (power_cost_within (m + 1) (m + 2) (Pos.of_succ_nat i) (n - 1)).
      lia. }
    build (build_clip _ (k + Nat.log2 (n - 1) * (2 * m + 3)) 1 (/ (1 - ratio))
      (fun x => term_by_term m n (u x))).
    built.
Qed.

(** * The series in 1 - x/b *)

Definition scaled_series (doubling : bool) (ratio eps b x : R) : R :=
  planned_series doubling ratio eps (1 - x / b) / b.

Lemma scaled_series_close doubling ratio eps b x :
  0 < eps -> 0 < b -> ratio < 1 -> (1 - ratio) * b <= x <= b ->
  0 <= scaled_series doubling ratio eps b x <= / (1 - ratio) / b /\
  Rabs (scaled_series doubling ratio eps b x - / x) <= eps / b.
Proof.
  intros Heps Hb Hratio Hx.
  assert (1 - ratio <= x / b <= 1) by (split; [apply le_div | apply div_le]; lra).
  destruct (series_close doubling ratio eps (1 - x / b)) as [Hrange Hclose%Rabs_le_between];
    try lra.
  replace (/ x) with (/ (1 - (1 - x / b)) / b) by (field; split; nra).
  apply Rinv_0_lt_compat in Hb.
  unfold scaled_series.
  set (u := 1 - x / b) in *. clearbody u.
  unfold Rdiv. clear - Hb Hrange Hclose.
  split; [|apply Rabs_le_between]; nra.
Qed.

Lemma build_scaled_series s k doubling ratio eps b u :
  0 <= ratio < 1 -> 0 < eps -> has s k u ->
  builds s (fst (series_budget doubling ratio eps))
    (fun s' => has s' (k + snd (series_budget doubling ratio eps))
      (fun x => scaled_series doubling ratio eps b (u x))).
Proof.
  intros. unfold scaled_series.
  build (build_series _ k doubling ratio eps (fun x => 1 - u x / b)).
  built.
Qed.

Theorem rational_lemma_3_6_holds : rational_lemma_3_6.
Proof.
  intros doubling eps a b Heps Hab.
  assert (0 < a / b <= 1) by (split; [apply Rdiv_lt_0_compat | apply div_le]; lra).
  destruct (finish_one_input (series_budget doubling (1 - a / b) (b * eps))
              (scaled_series doubling (1 - a / b) (b * eps) b)) as (g & Hg & E).
  { intros s u. apply (build_scaled_series s 0); nra. }
  exists g. split; [easy|]. intros x Hx. rewrite E.
  replace eps with (b * eps / b) at 2 by (field; lra).
  apply scaled_series_close; try nra.
  now replace (_ * b) with a by (field; lra).
Qed.
