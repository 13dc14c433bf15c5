(** How many levels a gadget needs. *)

From Exactnet Require Export Basics.Elementary.

Lemma least_power_le base target n : 1 < base ->
  (least_power base target <= n)%nat <-> target <= base ^ n.
Proof.
  intros Hbase.
  assert (Hlog : 0 < ln base) by (rewrite <- ln_1; apply ln_increasing; lra).
  pose proof (pow_R1_Rle base n ltac:(lra)). unfold least_power.
  rewrite round_up_le, Rle_div_l, <- ln_pow by lra.
  destruct (Rlt_dec 0 target) as [Hpos|Hneg].
  - split; [|now apply ln_le].
    intros Hle%exp_le.
    rewrite !exp_ln in Hle; lra.
  - (* Coq takes the logarithm of such a target to be 0. *)
    split; [lra|]. intros _. unfold ln at 1.
    destruct (Rlt_dec 0 target); [easy | now apply ln_nonneg].
Qed.

Theorem least_power_is_least_holds : least_power_is_least.
Proof. intros base target n. apply least_power_le. Qed.

Lemma levels_le ratio m : (levels ratio <= m)%nat <-> (1 <= m)%nat /\ ratio <= 4 ^ m.
Proof. unfold levels. rewrite <- least_power_le by lra. lia. Qed.

Lemma four_pow_pos m : 0 < 4 ^ m.
Proof. apply pow_lt. lra. Qed.

Lemma unit_error_pos m : 0 < / 4 ^ m.
Proof. apply Rinv_0_lt_compat, four_pow_pos. Qed.

(** With levels (c / eps) levels, c units of error are at most eps. *)
Lemma levels_enough c eps : 0 < eps -> c * / 4 ^ levels (c / eps) <= eps.
Proof.
  intros Heps.
  destruct (proj1 (levels_le (c / eps) _) (le_n _)) as [_ H%Rle_div_l]; [|easy].
  apply div_le; [apply four_pow_pos | lra].
Qed.
