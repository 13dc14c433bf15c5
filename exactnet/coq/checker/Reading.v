(** Comparing a syntax tree's meaning with printed text.

    Both are unfolded in the same way and must then be the very same term. Coq's own conversion
    test would unfold the real functions too, and can take exponential time when the two differ. *)

From Coq Require Import QArith Reals List.
From Checker Require Import Vocabulary Terms Formulas Steps.
Import ListNotations.

Strategy expand [valid meaning order_meaning real_meaning natural_meaning as_count as_counts
  gate_value
  function_value functions predicates pick entry every reduce choose map nth hd tl pred fold_left
  fold_right Rminus Rdiv].

(** f and p are the tables of a file's symbols. They must be unfolded in the same pass, since
    each takes its arguments twice. *)
Ltac read_with f p :=
  cbv [f p valid meaning order_meaning real_meaning natural_meaning as_count as_counts gate_value
    function_value functions predicates entry every reduce choose map nth hd tl pred fold_left
    fold_right Rminus Rdiv].

Ltac same :=
  let differ := fail 0 "The statement is not the one that the evidence is about" in
  lazymatch goal with
  | |- _ /\ _ => split; same
  | |- ?a = ?b => tryif constr_eq a b then exact (eq_refl a) else differ
  | |- ?a -> ?b => tryif constr_eq a b then exact (fun H : a => H) else differ
  end.

(** That P holds of every list of n entries, with a variable for each. *)
Fixpoint entrywise (n : nat) (P : list R -> Prop) : Prop :=
  match n with O => P [] | S n => forall a, entrywise n (fun rest => P (a :: rest)) end.

Lemma by_entries n : forall P, entrywise n P -> forall x, length x = n -> P x.
Proof.
  induction n as [|n IH]; intros P H [|a x] [=]; [exact H|].
  apply (IH (fun rest => P (a :: rest))); [apply H | assumption].
Qed.

Lemma no_list n (P : list R -> Prop) :
  (forall x, length x = n -> ~ P x) -> ~ exists x, length x = n /\ P x.
Proof. intros H [x [? ?]]; eapply H; eassumption. Qed.

Lemma no_value {A} (P : A -> Prop) : (forall x, ~ P x) -> ~ exists x, P x.
Proof. intros H [x ?]; eapply H; eassumption. Qed.
