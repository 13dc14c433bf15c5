(** Bounds on smooth terms, by the library Interval. Its floats are built here on Coq's plain
    integers, since machine integers would bring axioms of their own. *)

From Coq Require Import QArith Reals List Lra.
From Checker Require Import Vocabulary Numbers Formulas.
Set Warnings "-require-in-module".
Require Interval.Float.Specific_ops Interval.Float.Specific_stdz Interval.Interval.Float_full.
Require Interval.Tactics.Interval_helper.

Module Floats := Specific_ops.SpecificFloat Specific_stdz.StdZRadix2.
Module Intervals := Float_full.FloatIntervalFull Floats.
Module Bounds := Interval_helper.IntervalTacticAux Intervals.

Lemma relu_by_abs z : relu z = (z + Rabs z) / 2.
Proof. unfold relu, Rmax, Rabs; destruct (Rle_dec 0 z), (Rcase_abs z); lra. Qed.

Lemma floor_by_Zfloor z : floor z = IZR (Raux.Zfloor z).
Proof. apply floor_unique; split; [apply Raux.Zfloor_lb | apply Raux.Zfloor_ub]. Qed.

Lemma real_power_positive z e : 0 < z -> real_power z e = exp (e * ln z).
Proof. unfold real_power; destruct (Rlt_dec 0 z); easy. Qed.

(** Respell the goal in the functions that Interval knows, and bound it by [method]. *)
Ltac enclosed method :=
  cbv [horner fold_right Q2R Qnum Qden sigmoid root INR];
  rewrite ?relu_by_abs, ?floor_by_Zfloor;
  repeat match goal with
  | |- context [real_power ?z ?e] => rewrite (real_power_positive z e) by enclosed method
  end;
  method tt.

(** Plain intervals of so many bits. Each of the variables is halved in turn, to that depth. *)
Ltac by_intervals variables bits depth :=
  let precision := eval vm_compute in (Floats.PtoP bits) in
  intros; enclosed ltac:(fun _ =>
    Bounds.do_interval (@None R) variables precision O depth false true Interval_helper.itm_naive).

(** A Taylor model in x. Halving makes up for a model that is looser than the exporter's. *)
Ltac by_model x bits degree :=
  let precision := eval vm_compute in (Floats.PtoP bits) in
  intros; enclosed ltac:(fun _ =>
    Bounds.do_interval (Some x) (cons x nil) precision degree 8%nat false true
      Interval_helper.itm_taylor).
