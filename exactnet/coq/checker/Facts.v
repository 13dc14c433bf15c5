(** Facts about terms, joined by "and" and "or". *)

From Coq Require Import QArith Reals List Lra Classical_Prop.
From Checker Require Import Vocabulary Numbers Polynomials.
Import ListNotations.

Inductive relation := Nonnegative | Positive | Null | Nonzero | Integral | Fractional.
Scheme Equality for relation.

Definition related (r : relation) (z : R) : Prop :=
  match r with
  | Nonnegative => z >= 0 | Positive => z > 0 | Null => z = 0 | Nonzero => z <> 0
  | Integral => integer z | Fractional => ~ integer z
  end.

Record fact := Is { relation_of : relation; poly_of : poly }.
Inductive logic := Just (f : fact) | Both (a b : logic) | Either (a b : logic).

Definition fact_holds (v : valuation) (f : fact) := related (relation_of f) (value v (poly_of f)).
Fixpoint logic_holds (v : valuation) (l : logic) : Prop :=
  match l with
  | Just f => fact_holds v f
  | Both a b => logic_holds v a /\ logic_holds v b
  | Either a b => logic_holds v a \/ logic_holds v b
  end.

Definition fact_eqb (f g : fact) : bool :=
  relation_beq (relation_of f) (relation_of g) && poly_eqb (poly_of f) (poly_of g).

Lemma fact_eqb_eq f g : fact_eqb f g = true -> f = g.
Proof.
  destruct f, g; unfold fact_eqb; simpl; intros; succeeded.
  f_equal; auto using internal_relation_dec_bl, poly_eqb_eq.
Qed.

Definition truth : logic := Just (Is Nonnegative Zero).

Lemma truth_holds v : logic_holds v truth.
Proof. right; reflexivity. Qed.

Definition opposite (f : fact) : fact :=
  let p := poly_of f in
  match relation_of f with
  | Nonnegative => Is Positive (opp p) | Positive => Is Nonnegative (opp p)
  | Null => Is Nonzero p | Nonzero => Is Null p
  | Integral => Is Fractional p | Fractional => Is Integral p
  end.

Lemma opposite_holds v f : fact_holds v (opposite f) <-> ~ fact_holds v f.
Proof. destruct f as [[] p]; unfold fact_holds; simpl; rewrite ?opp_value; tauto || lra. Qed.

Fixpoint negation (l : logic) : logic :=
  match l with
  | Just f => Just (opposite f)
  | Both a b => Either (negation a) (negation b)
  | Either a b => Both (negation a) (negation b)
  end.

Lemma negation_holds v l : logic_holds v (negation l) <-> ~ logic_holds v l.
Proof. induction l; simpl; [apply opposite_holds | tauto..]. Qed.

(** The parts of a conjunction, and then [rest]. *)
Fixpoint conjuncts (l : logic) (rest : list logic) : list logic :=
  match l with Both a b => conjuncts a (conjuncts b rest) | _ => l :: rest end.

Lemma conjuncts_hold v l : forall rest,
  logic_holds v l -> Forall (logic_holds v) rest -> Forall (logic_holds v) (conjuncts l rest).
Proof. induction l; simpl; intros rest H ?; [constructor | destruct H | constructor]; auto. Qed.

(** Whether a constant in lowest terms stands in the relation. *)
Definition plainly (r : relation) (c : Q) : bool :=
  match r, Qnum c with
  | Nonnegative, (Z0 | Zpos _) | Positive, Zpos _ | Null, Z0 | Nonzero, (Zpos _ | Zneg _) => true
  | Integral, _ => (Qden c =? 1)%positive
  | _, _ => false
  end.

Lemma plainly_related r c : plainly r c = true -> related r (Q2R c).
Proof.
  pose proof (Q2R_sign c) as Sign; unfold plainly; destruct r; simpl;
    try (destruct (Qnum c); easy || lra).
  destruct c as [n []]; try easy; exists n; apply Q2R_integer.
Qed.

(** That each of these is 0, 1, 2, ... *)
Definition natural_facts (ps : list poly) : list fact :=
  flat_map (fun p => [Is Integral p; Is Nonnegative p]) ps.

Lemma natural_facts_hold v ps :
  (forall p, In p ps -> exists n, value v p = INR n) -> Forall (fact_holds v) (natural_facts ps).
Proof.
  intros H; apply Forall_flat_map, Forall_forall; intros p [n E]%H.
  repeat apply Forall_cons; unfold fact_holds; simpl; rewrite ?E;
    auto using integer_INR, Rle_ge, pos_INR.
Qed.
