(** Rational arithmetic, and the first facts about the vocabulary's numbers. *)

From Coq Require Import QArith Qreals Qround Reals List Lra Lia Classical_Prop.
From Checker Require Import Vocabulary.
Import ListNotations.

(** ** Computations that may fail *)

Notation "'do' x <- a ; b" := (match a with Some x => b | None => None end)
  (at level 200, x name, a at level 100, b at level 200, only parsing).

(** Take apart the hypotheses that a computation succeeded. *)
Ltac succeeded :=
  repeat match goal with
  | H : None = Some _ |- _ => discriminate H
  | H : false = true |- _ => discriminate H
  | H : Some _ = Some _ |- _ => injection H as H; try subst
  | H : (_ && _)%bool = true |- _ => apply andb_prop in H; destruct H
  | H : match ?a with _ => _ end = Some _ |- _ => destruct a eqn:?
  | H : match ?a with _ => _ end = true |- _ => destruct a eqn:?
  end.

Definition map_all {A B} (f : A -> option B) : list A -> option (list B) :=
  fix go l := match l with [] => Some [] | a :: l => do b <- f a; do bs <- go l; Some (b :: bs) end.

Lemma map_all_map {A B C} (f : A -> option B) (g : A -> C) (h : B -> C) l :
  Forall (fun a => forall b, f a = Some b -> h b = g a) l ->
  forall bs, map_all f l = Some bs -> map h bs = map g l.
Proof. induction 1; simpl; intros; succeeded; simpl; f_equal; auto. Qed.

Definition list_eqb {A} (eqb : A -> A -> bool) : list A -> list A -> bool :=
  fix go a b :=
    match a, b with
    | [], [] => true
    | x :: a, y :: b => if eqb x y then go a b else false
    | _, _ => false
    end.

Lemma list_eqb_eq {A} (eqb : A -> A -> bool) :
  (forall x y, eqb x y = true -> x = y) -> forall a b, list_eqb eqb a b = true -> a = b.
Proof. induction a; simpl; intros; succeeded; f_equal; auto. Qed.

(** ** Rationals in lowest terms. The special cases save multiplications and long gcds. *)

Definition q_eqb (a b : Q) : bool :=
  if (Qnum a =? Qnum b)%Z then (Qden a =? Qden b)%positive else false.

Definition q_add (a b : Q) : Q :=
  Qred (if (Qden a =? Qden b)%positive then Qnum a + Qnum b # Qden a
        else QDen b * Qnum a + QDen a * Qnum b # Qden a * Qden b).

Definition q_mul (a b : Q) : Q :=
  if q_eqb a 1 then b else if q_eqb b 1 then a
  else if q_eqb a (-1) then Qopp b else if q_eqb b (-1) then Qopp a
  else Qred (a * b).

Lemma q_eqb_eq a b : q_eqb a b = true -> a = b.
Proof.
  destruct a, b; unfold q_eqb; simpl; intros; succeeded.
  f_equal; [apply Z.eqb_eq | apply Pos.eqb_eq]; assumption.
Qed.

Lemma Q2R_integer n : Q2R (n # 1) = IZR n.
Proof. unfold Q2R; simpl; field. Qed.

Lemma Q2R_reduced q : Q2R (Qred q) = Q2R q.
Proof. apply Qeq_eqR, Qred_correct. Qed.

Lemma q_add_value a b : Q2R (q_add a b) = Q2R a + Q2R b.
Proof.
  unfold q_add; rewrite Q2R_reduced, <- Q2R_plus; apply Qeq_eqR.
  destruct (Pos.eqb_spec (Qden a) (Qden b)) as [E|_]; unfold Qeq, Qplus; cbn [Qnum Qden];
    rewrite ?Pos2Z.inj_mul, ?E; ring.
Qed.

Lemma q_mul_value a b : Q2R (q_mul a b) = Q2R a * Q2R b.
Proof.
  unfold q_mul.
  repeat (destruct (q_eqb _ _) eqn:E;
          [apply q_eqb_eq in E; subst; rewrite ?Q2R_opp, Q2R_integer; ring | clear E]).
  rewrite Q2R_reduced; apply Q2R_mult.
Qed.

Lemma Q2R_sign q :
  match Qnum q with Z0 => Q2R q = 0 | Zpos _ => Q2R q > 0 | Zneg _ => Q2R q < 0 end.
Proof.
  assert (0 < / IZR (QDen q)) by (apply Rinv_0_lt_compat, IZR_lt; reflexivity).
  unfold Q2R; destruct (Qnum q) as [|n|n].
  - ring.
  - apply Rmult_lt_0_compat; [apply IZR_lt; reflexivity | assumption].
  - assert (IZR (Zneg n) < 0) by (apply IZR_lt; reflexivity); nra.
Qed.

Lemma q_inverse_value q : Q2R (/ q) = / Q2R q.
Proof.
  destruct (Qeq_dec q 0) as [E|E]; [|apply Q2R_inv, E].
  rewrite (Qeq_eqR (/ q) 0) by (rewrite E; reflexivity).
  rewrite (Qeq_eqR q 0 E), Q2R_integer, Rinv_0; reflexivity.
Qed.

Definition q_power (q : Q) (n : nat) : Q :=
  match n with O => 1%Q | S n => Qred (Qpower_positive q (Pos.of_succ_nat n)) end.

Lemma q_power_value q n : Q2R (q_power q n) = Q2R q ^ n.
Proof.
  destruct n; [apply Q2R_integer|].
  unfold q_power; rewrite Q2R_reduced, <- SuccNat2Pos.id_succ; unfold Qpower_positive.
  induction (Pos.of_succ_nat n) as [p IH|p IH|]; cbn [pow_pos].
  - rewrite Pos2Nat.inj_xI, !Q2R_mult, IH, <- pow_add; simpl; rewrite Nat.add_0_r; reflexivity.
  - rewrite Pos2Nat.inj_xO, Q2R_mult, IH, <- pow_add; simpl; rewrite Nat.add_0_r; reflexivity.
  - simpl; ring.
Qed.

(** ** Floors and integers *)

Lemma floor_bounds z : floor z <= z < floor z + 1.
Proof. unfold floor; destruct (base_Int_part z); lra. Qed.

Lemma Int_part_unique n z : IZR n <= z < IZR n + 1 -> Int_part z = n.
Proof.
  intros; unfold Int_part; rewrite <- (tech_up z (n + 1)); rewrite ?plus_IZR; [ring | lra..].
Qed.

Lemma floor_unique n z : IZR n <= z < IZR n + 1 -> floor z = IZR n.
Proof. intros; unfold floor; f_equal; apply Int_part_unique; assumption. Qed.

Lemma q_floor_value q : Q2R (Qfloor q # 1) = floor (Q2R q).
Proof.
  rewrite Q2R_integer; symmetry; apply floor_unique.
  rewrite <- (plus_IZR _ 1), <- !Q2R_integer.
  split; [apply Qle_Rle, Qfloor_le | apply Qlt_Rlt, Qlt_floor].
Qed.

Lemma whole_IZR n : whole (IZR n) = Z.to_nat n.
Proof. unfold whole; rewrite (Int_part_unique n); [reflexivity | lra]. Qed.

Lemma whole_INR n : whole (INR n) = n.
Proof. rewrite INR_IZR_INZ, whole_IZR; apply Nat2Z.id. Qed.

Lemma INR_whole z : integer z -> z >= 0 -> INR (whole z) = z.
Proof.
  intros [n ->] H; rewrite whole_IZR, INR_IZR_INZ, Z2Nat.id; [reflexivity|].
  apply le_IZR; lra.
Qed.

Lemma above_some_natural z : exists n, z < INR n.
Proof.
  exists (Z.to_nat (up z)); rewrite INR_IZR_INZ.
  apply Rlt_le_trans with (IZR (up z)); [apply archimed | apply IZR_le; lia].
Qed.

Lemma integer_INR n : integer (INR n).
Proof. eexists; apply INR_IZR_INZ. Qed.

Lemma integer_add a b : integer a -> integer b -> integer (a + b).
Proof. intros [m ->] [n ->]; eexists; symmetry; apply plus_IZR. Qed.

Lemma integer_mul a b : integer a -> integer b -> integer (a * b).
Proof. intros [m ->] [n ->]; eexists; symmetry; apply mult_IZR. Qed.

Lemma indicator_cases P : (P /\ indicator P = 1) \/ (~ P /\ indicator P = 0).
Proof. unfold indicator; destruct (ClassicalDedekindReals.sig_not_dec P); tauto. Qed.

Lemma indicator_positive P : indicator P > 0 <-> P.
Proof. destruct (indicator_cases P) as [[? ->]|[? ->]]; split; intros; tauto || lra. Qed.
