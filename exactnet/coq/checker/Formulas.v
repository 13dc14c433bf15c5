(** Formulas as syntax trees: what they mean, and the facts about terms that say the same. *)

From Coq Require Import QArith Reals List Lra Classical_Prop.
From Checker Require Import Vocabulary Numbers Polynomials Terms Facts.
Import ListNotations.

Inductive natural :=
| Counter (i : nat) | Literal (n : nat) | Next (a : natural)
| Plus (a b : natural) | Times (a b : natural) | Raised (a b : natural).

Inductive expression :=
| Real (i : nat) | Natural (n : natural) | Integer (z : Z) | Decimal (q : Q)
| Add (a b : expression) | Negate (a : expression) | Apply (g : gate) (args : list expression).

Inductive order := Less | AtMost | Equal | Unequal | AtLeast | Greater.

Inductive formula :=
| Always | Compare (o : order) (a b : expression) | UpTo (a b : natural)
| IsInteger (a : expression)
| Holds (symbol : positive) (args : list expression)
| Not (a : formula) | And (a b : formula) | Or (a b : formula) | Implies (a b : formula).

(** A variable's value. It has its own name so that it can be left folded. *)
Definition pick {A} (i : nat) (values : list A) (default : A) : A := nth i values default.

Section Meaning.
  Variables (S : symbols) (ns : list nat) (xs : list R).

  Fixpoint natural_meaning (n : natural) : nat :=
    match n with
    | Counter i => pick i ns O
    | Literal n => n
    | Next a => Datatypes.S (natural_meaning a)
    | Plus a b => natural_meaning a + natural_meaning b
    | Times a b => natural_meaning a * natural_meaning b
    | Raised a b => natural_meaning a ^ natural_meaning b
    end%nat.

  (** An expression whose real meaning is z, where a count is needed. *)
  Definition as_count (e : expression) (z : R) : nat :=
    match e with Natural n => natural_meaning n | _ => whole z end.
  Fixpoint as_counts (es : list expression) (zs : list R) : list nat :=
    match es, zs with e :: es, z :: zs => as_count e z :: as_counts es zs | _, _ => [] end.

  Fixpoint real_meaning (e : expression) : R :=
    match e with
    | Real i => pick i xs 0
    | Natural n => INR (natural_meaning n)
    | Integer z => IZR z
    | Decimal q => Q2R q
    | Add a b => real_meaning a + real_meaning b
    | Negate a => - real_meaning a
    | Apply g args => let zs := map real_meaning args in gate_value S g (as_counts args zs) zs
    end.

  Definition order_meaning (o : order) (a b : R) : Prop :=
    match o with
    | Less => a < b | AtMost => a <= b | Equal => a = b
    | Unequal => a <> b | AtLeast => a >= b | Greater => a > b
    end.

  Fixpoint meaning (f : formula) : Prop :=
    match f with
    | Always => True
    | Compare o a b => order_meaning o (real_meaning a) (real_meaning b)
    | UpTo a b => (natural_meaning a <= natural_meaning b)%nat
    | IsInteger a => integer (real_meaning a)
    | Holds s args => let zs := map real_meaning args in predicates S s (as_counts args zs) zs
    | Not a => ~ meaning a
    | And a b => meaning a /\ meaning b
    | Or a b => meaning a \/ meaning b
    | Implies a b => meaning a -> meaning b
    end.

  Lemma as_counts_whole es : as_counts es (map real_meaning es) = map whole (map real_meaning es).
  Proof. induction es as [|[] es]; simpl; f_equal; auto using whole_INR. Qed.
End Meaning.

Section Lowering.
  Variables (T : table) (counts reals : list poly).

  Fixpoint lower_natural (n : natural) : option poly :=
    match n with
    | Counter i => nth_error counts i
    | Literal n => Some (constant (Z.of_nat n # 1))
    | Next a => do p <- lower_natural a; Some (add p (constant 1))
    | Plus a b => do p <- lower_natural a; do q <- lower_natural b; Some (add p q)
    | Times a b => do p <- lower_natural a; do q <- lower_natural b; apply T Multiply [p; q]
    | Raised a b => do p <- lower_natural a; do q <- lower_natural b; apply T Power [p; q]
    end.

  Fixpoint lower_real (e : expression) : option poly :=
    match e with
    | Real i => nth_error reals i
    | Natural n => lower_natural n
    | Integer z => Some (constant (z # 1))
    | Decimal q => Some (constant (Qred q))
    | Add a b => do p <- lower_real a; do q <- lower_real b; Some (add p q)
    | Negate a => do p <- lower_real a; Some (opp p)
    | Apply g args => do ps <- map_all lower_real args; apply T g ps
    end.

  Definition compared (o : order) (p q : poly) : fact :=
    match o with
    | Less => Is Positive (sub q p) | AtMost => Is Nonnegative (sub q p)
    | Equal => Is Null (sub p q) | Unequal => Is Nonzero (sub p q)
    | AtLeast => Is Nonnegative (sub p q) | Greater => Is Positive (sub p q)
    end.

  Fixpoint lower (f : formula) : option logic :=
    match f with
    | Always => Some truth
    | Compare o a b => do p <- lower_real a; do q <- lower_real b; Some (Just (compared o p q))
    | UpTo a b =>
        do p <- lower_natural a; do q <- lower_natural b; Some (Just (compared AtMost p q))
    | IsInteger a => do p <- lower_real a; Some (Just (Is Integral p))
    | Holds s args => do p <- lower_real (Apply (Test s) args); Some (Just (Is Positive p))
    | Not a => do l <- lower a; Some (negation l)
    | And a b => do l <- lower a; do m <- lower b; Some (Both l m)
    | Or a b => do l <- lower a; do m <- lower b; Some (Either l m)
    | Implies a b => do l <- lower a; do m <- lower b; Some (Either (negation l) m)
    end.

  Variables (S : symbols) (v : valuation) (ns : list nat) (xs : list R).
  Hypothesis Consistent : consistent S T v.
  Hypothesis Counts : forall i p, nth_error counts i = Some p -> value v p = INR (nth i ns O).
  Hypothesis Reals : forall i p, nth_error reals i = Some p -> value v p = nth i xs 0.

  Lemma lower_natural_value n :
    forall p, lower_natural n = Some p -> value v p = INR (natural_meaning ns n).
  Proof.
    induction n; cbn [lower_natural natural_meaning]; intros p H; succeeded; auto;
      try (rewrite (apply_value S T v Consistent _ _ _ H); unfold gate_at; simpl); evaluate;
      rewrite ?(IHn _ eq_refl), ?(IHn1 _ eq_refl), ?(IHn2 _ eq_refl), ?whole_INR;
      auto using INR_IZR_INZ, S_INR, plus_INR, mult_INR, pow_INR.
  Qed.

  Lemma lower_real_value : forall e p, lower_real e = Some p -> value v p = real_meaning S ns xs e.
  Proof.
    fix IH 1; intros [i|n|z|q|a b|a|g args] p H; simpl in *; succeeded; evaluate.
    - apply Reals, H.
    - apply lower_natural_value, H.
    - reflexivity.
    - reflexivity.
    - f_equal; apply IH; assumption.
    - f_equal; apply IH; assumption.
    - rewrite (apply_value S T v Consistent _ _ _ H), as_counts_whole;
        apply (f_equal (gate_at S g)).
      eapply map_all_map; [|eassumption]; clear - IH.
      induction args; constructor; [apply IH | assumption].
  Qed.

  Lemma lower_holds f : forall l, lower f = Some l -> logic_holds v l <-> meaning S ns xs f.
  Proof.
    induction f; cbn [lower meaning]; intros l H; succeeded; cbn [logic_holds];
      repeat match goal with E : lower_real _ = Some _ |- _ => apply lower_real_value in E end;
      rewrite ?negation_holds, ?(IHf _ eq_refl), ?(IHf1 _ eq_refl), ?(IHf2 _ eq_refl); try tauto.
    - pose proof (truth_holds v); tauto.
    - destruct o; unfold fact_holds; simpl; rewrite sub_value; lra.
    - unfold fact_holds; simpl; rewrite sub_value.
      do 2 erewrite lower_natural_value by eassumption.
      split; [intros; apply INR_le | intros ?%le_INR]; lra.
    - unfold fact_holds; simpl; replace (value v p) with (real_meaning S ns xs a); easy.
    - unfold fact_holds; cbn [related relation_of poly_of].
      replace (value v p) with (real_meaning S ns xs (Apply (Test symbol) args));
        apply indicator_positive || easy.
  Qed.
End Lowering.
