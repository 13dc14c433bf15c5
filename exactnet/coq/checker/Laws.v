(** Laws of the piecewise functions and of indexed sums, which a file cites as it needs them. *)

From Coq Require Import QArith Reals List Lra Lia.
From Checker Require Import Vocabulary Numbers.
Import ListNotations.

Ltac by_cases :=
  unfold relu, sign, step, Rmax, Rmin, Rabs;
  repeat match goal with
  | |- context [Rle_dec ?a ?b] => destruct (Rle_dec a b)
  | |- context [Rcase_abs ?a] => destruct (Rcase_abs a)
  end; lra.

Ltac by_indicators :=
  repeat match goal with
  | |- context [indicator ?P] => destruct (indicator_cases P) as [[? ->]|[? ->]]
  end; first [exfalso; tauto | by_cases].

Lemma floor_integer z : integer (floor z).
Proof. eexists; reflexivity. Qed.

Lemma integer_gap z : integer z -> z > 0 -> z >= 1.
Proof. intros [n ->] H%lt_IZR; apply IZR_ge; lia. Qed.

Lemma integer_next z : integer z -> z >= 0 -> z = 0 \/ z >= 1.
Proof. intros I [H|H]; auto using integer_gap. Qed.

Lemma floor_is z n : integer n -> z >= n -> z < n + 1 -> floor z = n.
Proof. intros [k ->] ? ?; apply floor_unique; lra. Qed.

Lemma floor_of_integer z : integer z -> floor z >= z.
Proof. intros; right; apply floor_is; lra || easy. Qed.

Lemma floor_of_fraction z : ~ integer z -> z > floor z.
Proof.
  intros H; destruct (floor_bounds z) as [[|E] _];
    [easy | destruct H; rewrite <- E; apply floor_integer].
Qed.

Lemma floor_relu z : z < 1 -> floor (relu z) = 0.
Proof. intros; apply floor_unique; by_cases. Qed.

Lemma step_formula z : step z = floor (relu (1 - relu (- z))).
Proof.
  unfold step; destruct (Rle_dec 0 z); symmetry; [|apply floor_relu; by_cases].
  replace (relu (- z)) with 0 by by_cases; apply floor_unique; by_cases.
Qed.

Lemma trunc_formula z : trunc z = floor (relu z) - floor (relu (- z)).
Proof.
  unfold trunc, ceil; destruct (Rle_dec 0 z).
  - rewrite (floor_relu (- z)) by lra; replace (relu z) with z by by_cases; ring.
  - rewrite (floor_relu z) by lra; replace (relu (- z)) with (- z) by by_cases; ring.
Qed.

Lemma round_formula z : round z = floor (z / 2 + 1 / 4) - floor (1 / 4 - z / 2).
Proof.
  unfold round; pose proof (floor_bounds (z + 1 / 2)) as B;
    destruct (floor_integer (z + 1 / 2)) as [n N].
  rewrite N in *; destruct (Z.Even_or_Odd n) as [[k ->]|[k ->]]; rewrite ?plus_IZR, mult_IZR in *;
    rewrite (floor_unique k (z / 2 + _)), (floor_unique k (_ / 2)) by lra;
    destruct (Req_EM_T _ _);
    first [rewrite (floor_unique (- k)) by (rewrite opp_IZR; lra)
          | rewrite (floor_unique (- k - 1)) by (rewrite minus_IZR, opp_IZR; lra)];
    rewrite ?minus_IZR, opp_IZR; lra.
Qed.

Lemma indicator_is_test (P : Prop) : (P -> indicator P = 1) /\ (indicator P > 0 -> P).
Proof. split; [destruct (indicator_cases P); tauto | apply indicator_positive]. Qed.

Lemma indicator_integer z : indicator (integer z) = step (floor z - z).
Proof.
  destruct (indicator_cases (integer z)) as [[?%floor_of_integer ->]|[?%floor_of_fraction ->]];
    by_cases.
Qed.

(** ** Sums and the like *)

Lemma over_empty op start a b f : (b <? a)%nat = true -> over op start a b f = start.
Proof. intros H%Nat.ltb_lt; destruct b; [easy|]; cbn [over]; rewrite leb_correct_conv; easy. Qed.

Lemma over_next op start a b f :
  (a <= b)%nat -> over op start (S a) (S b) f = op (over op start (S a) b f) (f (S b)).
Proof. intros; cbn [over]; rewrite leb_correct by lia; reflexivity. Qed.

Ltac by_no_terms := apply over_empty; reflexivity.
Ltac by_last_term := intros; etransitivity; [apply over_next; lia | reflexivity].

(** In a recursion that starts above 0, the test that picks the step. *)
Ltac past_start := try match goal with H : (_ <? _)%nat = false |- _ => rewrite H end.

Lemma each_empty a P : each (S a) a P.
Proof. intros k; lia. Qed.

Lemma each_single a P : each a a P <-> P a.
Proof. split; [intros H; apply H; lia | intros H k ?; replace k with a by lia; exact H]. Qed.

Lemma each_next a b P : (a <= S b)%nat -> each a (S b) P <-> each a b P /\ P (S b).
Proof.
  unfold each; intros; split; [intros All; split; intros; apply All; lia|].
  intros [Before Last] k ?; destruct (Nat.eq_dec k (S b)) as [->|];
    [exact Last | apply Before; lia].
Qed.

Lemma each_below_empty P : each_below 0 P.
Proof. intros k; lia. Qed.

Lemma each_below_next n P : each_below (S n) P <-> each_below n P /\ P n.
Proof.
  unfold each_below; split; [intros All; split; intros; apply All; lia|].
  intros [Before Last] k ?; destruct (Nat.eq_dec k n) as [->|]; [exact Last | apply Before; lia].
Qed.

(** ** A sequence that is given by a list, and a last value for ever after *)

Lemma every_entry (P : R -> Prop) l last : Forall P (last :: l) -> forall k, P (nth k l last).
Proof.
  rewrite Forall_forall; intros H k; apply H; destruct (nth_in_or_default k l last); simpl; auto.
Qed.

Ltac in_range a :=
  let k := fresh in
  intros k; pattern (a k); apply every_entry; repeat apply Forall_cons; try apply Forall_nil;
  repeat split; first [lra | eexists; reflexivity].

(** ** A zero of a polynomial that changes sign *)

Lemma horner_continuous p : continuity (horner p).
Proof.
  induction p as [|c p IH]; [apply continuity_const; easy|].
  apply (continuity_plus (fun _ => Q2R c) (mult_fct id (horner p)));
    [apply continuity_const; easy|].
  apply continuity_mult; [apply derivable_continuous, derivable_id | exact IH].
Qed.

Definition zero_of (p : list Q) (a b : R) : R :=
  match Rle_dec a b, Rle_dec (horner p a * horner p b) 0 with
  | left order, left change => proj1_sig (IVT_cor _ a b (horner_continuous p) order change)
  | _, _ => a
  end.

Lemma zero_of_is p a b : a <= b -> horner p a * horner p b <= 0 ->
  a <= zero_of p a b <= b /\ horner p (zero_of p a b) = 0.
Proof. intros; unfold zero_of; do 2 (destruct (Rle_dec _ _); [|easy]); apply proj2_sig. Qed.
