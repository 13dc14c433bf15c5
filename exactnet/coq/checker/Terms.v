(** Terms. A table says which unknowns are atoms, each a gate applied to polynomials.
    The other unknowns are variables. *)

From Coq Require Import QArith Qreals Qround Reals List Lra Lia FMapPositive.
From Checker Require Import Vocabulary Numbers Polynomials.
Import ListNotations.

Inductive gate :=
| Multiply | Inverse | Power | Polynomial (coefficients : list Q) | Function (f : function)
| Call (symbol : positive) | Test (symbol : positive).

(** What a file's own symbols stand for. Each gets its arguments twice: as counts, and as reals. *)
Record symbols := {
  functions : positive -> list nat -> list R -> R;
  predicates : positive -> list nat -> list R -> Prop }.

Definition gate_value (S : symbols) (g : gate) (ns : list nat) (xs : list R) : R :=
  match g with
  | Multiply => nth 0 xs 0 * nth 1 xs 0
  | Inverse => / nth 0 xs 0
  | Power => nth 0 xs 0 ^ nth 1 ns O
  | Polynomial p => horner p (nth 0 xs 0)
  | Function f => function_value f (nth 0 xs 0)
  | Call s => functions S s ns xs
  | Test s => indicator (predicates S s ns xs)
  end.
Definition gate_at S g (xs : list R) : R := gate_value S g (map whole xs) xs.

Scheme Equality for function.

Definition gate_eqb (g h : gate) : bool :=
  match g, h with
  | Multiply, Multiply | Inverse, Inverse | Power, Power => true
  | Polynomial p, Polynomial q => list_eqb q_eqb p q
  | Function f, Function f' => function_beq f f'
  | Call s, Call t | Test s, Test t => (s =? t)%positive
  | _, _ => false
  end.

Lemma gate_eqb_eq g h : gate_eqb g h = true -> g = h.
Proof.
  destruct g, h; try easy; simpl; intros; f_equal;
    auto using (list_eqb_eq _ q_eqb_eq), internal_function_dec_bl, Peqb_true_eq.
Qed.

(** ** The table *)

Notation dictionary := PositiveMap.t.
Notation lookup := PositiveMap.find.
Notation store := PositiveMap.add.
Definition nothing {A} := PositiveMap.empty A.

Definition throughout {A} (P : positive -> A -> Prop) (d : dictionary A) :=
  forall k a, lookup k d = Some a -> P k a.

Lemma throughout_nothing {A} (P : positive -> A -> Prop) : throughout P nothing.
Proof. intros k a; unfold nothing; rewrite PositiveMap.gempty; easy. Qed.

Lemma throughout_store {A} (P : positive -> A -> Prop) d k a :
  throughout P d -> P k a -> throughout P (store k a d).
Proof.
  intros H ? j b; rewrite PositiveMapAdditionalFacts.gsspec.
  destruct (PositiveMap.E.eq_dec j k); [congruence | apply H].
Qed.

(** The items of a list under the keys [first], [first + 1], ... *)
Fixpoint numbered {A} (first : positive) (items : list A) : dictionary A :=
  match items with [] => nothing | a :: rest => store first a (numbered (Pos.succ first) rest) end.

Record atom := Atom { gate_of : gate; arguments : list poly }.

(** [buckets] only speed up the search for an atom's number, so any hash would be sound. *)
Record table := { atoms : dictionary atom; buckets : dictionary (list positive) }.

Fixpoint low_bits (n : nat) (p key : positive) : positive :=
  match n, p with
  | S n, xO p => xO (low_bits n p key)
  | S n, xI p => xI (low_bits n p key)
  | _, _ => key
  end.
Definition hash_poly (p : poly) (key : positive) : positive :=
  match p with
  | Term c (Factor u _ _) (Term _ (Factor w _ _) _) => low_bits 16 u (low_bits 8 w key)
  | Term c (Factor u _ _) (Term d One _) =>
      low_bits 16 u (low_bits 8 (Z.to_pos (Z.abs (Qnum d))) key)
  | Term c (Factor u _ _) _ => low_bits 16 u key
  | _ => key
  end.
Definition bucket (a : atom) (d : dictionary (list positive)) : positive * list positive :=
  let key := fold_right hash_poly 1%positive (firstn 3 (arguments a)) in
  (key, match lookup key d with Some us => us | None => [] end).

Definition tabulate (first : positive) (items : list atom) : table :=
  let all := numbered first items in
  let file u a d := let (key, us) := bucket a d in store key (u :: us) d in
  {| atoms := all; buckets := PositiveMap.fold file all nothing |}.

Fixpoint monomial_below (u : positive) (m : monomial) : bool :=
  match m with One => true | Factor w _ m => (w <? u)%positive && monomial_below u m end.
Fixpoint below (u : positive) (p : poly) : bool :=
  match p with Zero => true | Term _ m p => monomial_below u m && below u p end.

(** Each atom reads only smaller unknowns. *)
Definition ordered (T : table) : bool :=
  forallb (fun ua => forallb (below (fst ua)) (arguments (snd ua))) (PositiveMap.elements
    (atoms T)).

Lemma below_value u v v' p :
  (forall w, (w < u)%positive -> v w = v' w) -> below u p = true -> value v p = value v' p.
Proof.
  intros Same; induction p as [|c m p]; simpl; intros; succeeded; [easy|].
  f_equal; [f_equal | auto].
  induction m; simpl in *; succeeded; [easy|]. rewrite Same, IHm by now try apply Pos.ltb_lt. easy.
Qed.

Section Table.
  Variables (S : symbols) (T : table).

  Definition atom_value (v : valuation) (a : atom) :=
    gate_at S (gate_of a) (map (value v) (arguments a)).
  Definition consistent (v : valuation) := throughout (fun u a => v u = atom_value v a) (atoms T).

  (** Any values of the variables extend to the atoms. *)
  Lemma extension (start : valuation) :
    ordered T = true ->
    exists v, consistent v /\ forall u, lookup u (atoms T) = None -> v u = start u.
  Proof.
    intros Ordered.
    set (pass :=
      fun v u => match lookup u (atoms T) with Some a => atom_value v a | None => start u end).
    assert (Local : forall u v v', (forall w, (w < u)%positive -> v w = v' w) ->
      pass v u = pass v' u).
    { intros u v v' Same; unfold pass; destruct (lookup u (atoms T)) as [a|] eqn:E; [|easy].
      apply PositiveMap.elements_correct in E.
      apply (proj1 (forallb_forall _ _) Ordered) in E; rewrite forallb_forall in E.
      unfold atom_value; f_equal; apply map_ext_in; eauto using below_value. }
    set (after := fun n => Nat.iter n pass start).
    assert (Settled : forall m n u, (Pos.to_nat u <= m)%nat -> (Pos.to_nat u <= n)%nat ->
                      after m u = after n u).
    { induction m; intros [|n] u ? ?; try lia. apply Local; intros; apply IHm; lia. }
    set (v := fun u => after (Pos.to_nat u) u).
    assert (Fixed : forall u, v u = pass v u).
    { intros u; unfold v at 1; destruct (Pos2Nat.is_succ u) as [n E]; rewrite E.
      apply Local; intros; apply Settled; lia. }
    exists v; split; [intros u a E | intros u E]; rewrite Fixed; unfold pass; rewrite E; easy.
  Qed.

  (** ** Applying a gate. Rational constants are worked out, and all else must be in the table. *)

  Definition atom_eqb (a b : atom) : bool :=
    if gate_eqb (gate_of a) (gate_of b) then list_eqb poly_eqb (arguments a) (arguments b)
      else false.

  Definition named (g : gate) (ps : list poly) : option poly :=
    let is_it u :=
      match lookup u (atoms T) with Some a => atom_eqb a (Atom g ps) | None => false end in
    do u <- find is_it (snd (bucket (Atom g ps) (buckets T))); Some (unknown u).

  Definition apply_polynomial (cs : list Q) (z : poly) : option poly :=
    match as_constant z, cs with
    | None, _ :: _ :: _ :: _ => named (Polynomial cs) [z]
    | _, _ => Some (compose cs z)
    end.

  Definition apply (g : gate) (ps : list poly) : option poly :=
    match g, ps, map as_constant ps with
    | Multiply, [p; q], ([Some _; _] | [_; Some _]) => Some (mul p q)
    | Polynomial cs, [z], _ => apply_polynomial cs z
    | Inverse, [_], [Some c] => Some (constant (/ c))
    | Function Relu, [_], [Some c] => Some (match Qnum c with Zpos _ => constant c | _ => Zero end)
    | Function Floor, [_], [Some c] => Some (constant (Qfloor c # 1))
    | Power, [_; _], [Some c; Some (Qmake n 1)] => Some (constant (q_power c (Z.to_nat n)))
    | Power, [z; _], [None; Some (Qmake n 1)] =>
        apply_polynomial (repeat 0%Q (Z.to_nat n) ++ [1%Q]) z
    | _, _, _ => named g ps
    end.

  Variable v : valuation.
  Hypothesis Consistent : consistent v.

  Lemma named_value g ps p : named g ps = Some p -> value v p = gate_at S g (map (value v) ps).
  Proof.
    unfold named; destruct (find _ _) as [u|] eqn:E; intros; succeeded.
    apply find_some in E as [_ E]; destruct (lookup u _) as [a|] eqn:A; [|easy].
    unfold atom_eqb in E; destruct (gate_eqb _ _) eqn:G; [|easy].
    rewrite unknown_value, (Consistent _ _ A); unfold atom_value.
    rewrite (gate_eqb_eq _ _ G), (list_eqb_eq _ poly_eqb_eq _ _ E); easy.
  Qed.

  Lemma apply_polynomial_value cs z p :
    apply_polynomial cs z = Some p -> value v p = horner cs (value v z).
  Proof.
    unfold apply_polynomial; intros H; succeeded; try apply compose_value;
      exact (named_value _ _ _ H).
  Qed.

  Lemma horner_power n z : horner (repeat 0%Q n ++ [1%Q]) z = z ^ n.
  Proof. induction n; simpl; rewrite Q2R_integer, ?IHn; ring. Qed.

  Lemma q_relu_value c :
    value v (match Qnum c with Zpos _ => constant c | _ => Zero end) = relu (Q2R c).
  Proof.
    pose proof (Q2R_sign c); unfold relu, Rmax.
    destruct (Qnum c), (Rle_dec _ _); rewrite ?constant_value; simpl; lra.
  Qed.

  Lemma apply_value g ps p : apply g ps = Some p -> value v p = gate_at S g (map (value v) ps).
  Proof.
    destruct g as [| | |cs|[]| |]; try apply named_value;
      destruct ps as [|a [|b [|? ?]]]; try apply named_value; cbn [apply map];
      try apply apply_polynomial_value.
    all: destruct (as_constant a) as [c|] eqn:A; try apply named_value;
      try (destruct (as_constant b) as [[n [| |]]|] eqn:B; try apply named_value).
    all: intros H; try apply apply_polynomial_value in H; try injection H as <-;
      unfold gate_at; cbn [gate_value nth map function_value]; try apply mul_value.
    all: rewrite ?(as_constant_value v _ _ A), ?(as_constant_value v _ _ B), ?constant_value.
    - apply q_inverse_value.
    - rewrite Q2R_integer, whole_IZR; apply q_power_value.
    - rewrite H, Q2R_integer, whole_IZR; apply horner_power.
    - apply q_relu_value.
    - apply q_floor_value.
  Qed.
End Table.

Global Opaque apply.
