(** Sparse polynomials with rational coefficients, in numbered unknowns.

    Factors and terms are kept in decreasing order, so that equal polynomials are equal lists.
    Soundness does not rest on that order. *)

From Coq Require Import QArith Qreals Reals List Lra.
From Checker Require Import Vocabulary Numbers.
Import ListNotations.

Inductive monomial := One | Factor (unknown exponent : positive) (rest : monomial).
Inductive poly := Zero | Term (coefficient : Q) (factors : monomial) (rest : poly).
Definition valuation := positive -> R.

Fixpoint monomial_value (v : valuation) (m : monomial) : R :=
  match m with One => 1 | Factor u e m => v u ^ Pos.to_nat e * monomial_value v m end.
Fixpoint value (v : valuation) (p : poly) : R :=
  match p with Zero => 0 | Term c m p => Q2R c * monomial_value v m + value v p end.

Fixpoint monomial_compare (a b : monomial) : comparison :=
  match a, b with
  | One, One => Eq
  | One, _ => Lt
  | _, One => Gt
  | Factor u e a, Factor w f b =>
      match (u ?= w)%positive with
      | Eq => match (e ?= f)%positive with Eq => monomial_compare a b | other => other end
      | other => other
      end
  end.

Lemma monomial_compare_eq a : forall b, monomial_compare a b = Eq -> a = b.
Proof.
  induction a as [|u e a]; intros [|w f b]; simpl; try easy.
  destruct (Pos.compare_spec u w), (Pos.compare_spec e f); try easy; intros; f_equal; auto.
Qed.

Fixpoint poly_eqb (p q : poly) : bool :=
  match p, q with
  | Zero, Zero => true
  | Term c m p, Term d n q =>
      match monomial_compare m n with Eq => if q_eqb c d then poly_eqb p q
        else false | _ => false end
  | _, _ => false
  end.

Lemma poly_eqb_eq p : forall q, poly_eqb p q = true -> p = q.
Proof.
  induction p; simpl; intros; succeeded; f_equal; auto using q_eqb_eq, monomial_compare_eq.
Qed.

Definition term (c : Q) (m : monomial) (p : poly) : poly :=
  match Qnum c with Z0 => p | _ => Term c m p end.
Definition constant (c : Q) : poly := term c One Zero.
Definition unknown (u : positive) : poly := Term 1 (Factor u 1 One) Zero.
Definition as_constant (p : poly) : option Q :=
  match p with Zero => Some 0%Q | Term c One Zero => Some c | _ => None end.

Fixpoint add (p : poly) : poly -> poly :=
  fix add_p q :=
    match p, q with
    | Zero, _ => q
    | _, Zero => p
    | Term c m p', Term d n q' =>
        match monomial_compare m n with
        | Gt => Term c m (add p' q)
        | Lt => Term d n (add_p q')
        | Eq => term (q_add c d) m (add p' q')
        end
    end.

Fixpoint monomial_mul (a : monomial) : monomial -> monomial :=
  fix mul_a b :=
    match a, b with
    | One, _ => b
    | _, One => a
    | Factor u e a', Factor w f b' =>
        match (u ?= w)%positive with
        | Gt => Factor u e (monomial_mul a' b)
        | Lt => Factor w f (mul_a b')
        | Eq => Factor u (e + f) (monomial_mul a' b')
        end
    end.

Fixpoint times_term (c : Q) (m : monomial) (p : poly) : poly :=
  match p with Zero => Zero | Term d n p => term (q_mul c d) (monomial_mul m n) (times_term c m p)
    end.
Fixpoint mul (p q : poly) : poly :=
  match p with Zero => Zero | Term c m p => add (times_term c m q) (mul p q) end.

Definition scale (c : Q) : poly -> poly := times_term c One.
Definition opp : poly -> poly := scale (-1).
Definition sub (p q : poly) : poly := add p (opp q).
Definition power (p : poly) (e : positive) : poly := pow_pos mul p e.

(** The polynomial with these coefficients, at z. *)
Definition compose (coefficients : list Q) (z : poly) : poly :=
  fold_right (fun c rest => add (constant (Qred c)) (mul z rest)) Zero coefficients.

Section Values.
  Variable v : valuation.

  Lemma term_value c m p : value v (term c m p) = Q2R c * monomial_value v m + value v p.
  Proof.
    unfold term; pose proof (Q2R_sign c) as H; destruct (Qnum c); [rewrite H; ring | easy..].
  Qed.

  Lemma constant_value c : value v (constant c) = Q2R c.
  Proof. unfold constant; rewrite term_value; simpl; ring. Qed.

  Lemma unknown_value u : value v (unknown u) = v u.
  Proof. simpl; rewrite Q2R_integer; ring. Qed.

  Lemma as_constant_value p c : as_constant p = Some c -> value v p = Q2R c.
  Proof. unfold as_constant; intros; succeeded; simpl; rewrite ?Q2R_integer; ring. Qed.

  Lemma add_value p : forall q, value v (add p q) = value v p + value v q.
  Proof.
    induction p as [|c m p IHp]; induction q as [|d n q IHq]; simpl in *; try ring.
    destruct (monomial_compare m n) eqn:E; simpl.
    - apply monomial_compare_eq in E as ->; rewrite term_value, q_add_value, IHp; ring.
    - rewrite IHq; ring.
    - rewrite IHp; simpl; ring.
  Qed.

  Lemma monomial_mul_value a :
    forall b, monomial_value v (monomial_mul a b) = monomial_value v a * monomial_value v b.
  Proof.
    induction a as [|u e a IHa]; induction b as [|w f b IHb]; simpl in *; try ring.
    destruct (Pos.compare_spec u w); simpl.
    - subst; rewrite Pos2Nat.inj_add, pow_add, IHa; ring.
    - rewrite IHb; ring.
    - rewrite IHa; simpl; ring.
  Qed.

  Lemma times_term_value c m p :
    value v (times_term c m p) = Q2R c * monomial_value v m * value v p.
  Proof.
    induction p; simpl; rewrite ?term_value, ?q_mul_value, ?monomial_mul_value, ?IHp; ring.
  Qed.

  Lemma mul_value p q : value v (mul p q) = value v p * value v q.
  Proof. induction p; simpl; rewrite ?add_value, ?times_term_value, ?IHp; ring. Qed.

  Lemma scale_value c p : value v (scale c p) = Q2R c * value v p.
  Proof. unfold scale; rewrite times_term_value; simpl; ring. Qed.

  Lemma opp_value p : value v (opp p) = - value v p.
  Proof. unfold opp; rewrite scale_value, Q2R_integer; ring. Qed.

  Lemma sub_value p q : value v (sub p q) = value v p - value v q.
  Proof. unfold sub; rewrite add_value, opp_value; reflexivity. Qed.

  Lemma power_value p e : value v (power p e) = value v p ^ Pos.to_nat e.
  Proof.
    unfold power; induction e as [e IH|e IH|]; cbn [pow_pos];
      rewrite ?Pos2Nat.inj_xI, ?Pos2Nat.inj_xO, ?mul_value, ?IH; simpl;
      rewrite ?Nat.add_0_r, ?pow_add; ring.
  Qed.

  Lemma compose_value cs z : value v (compose cs z) = horner cs (value v z).
  Proof.
    induction cs; simpl; rewrite ?add_value, ?constant_value, ?Q2R_reduced, ?mul_value, ?IHcs; easy.
  Qed.
End Values.

Global Opaque add mul scale opp sub power compose constant unknown.
Global Hint Rewrite constant_value unknown_value add_value mul_value scale_value opp_value sub_value
  power_value compose_value Q2R_integer Q2R_reduced : values.
Ltac evaluate := autorewrite with values in *.
