(** Putting terms in place of variables, inside atoms too. *)

From Coq Require Import QArith Reals List Lra Lia FMapPositive.
From Checker Require Import Vocabulary Numbers Polynomials Terms.
Import ListNotations.

Definition images := dictionary poly.

Fixpoint substitute_monomial (s : images) (m : monomial) : option poly :=
  match m with
  | One => Some (constant 1)
  | Factor u e m => do p <- lookup u s; do q <- substitute_monomial s m; Some (mul q (power p e))
  end.

Fixpoint substitute (s : images) (p : poly) : option poly :=
  match p with
  | Zero => Some Zero
  | Term c m p => do a <- substitute_monomial s m; do b <- substitute s p; Some (add (scale c a) b)
  end.

(** The value of each image under v is that of its unknown under v'. *)
Definition describes (v v' : valuation) : images -> Prop :=
  throughout (fun u p => value v p = v' u).

Lemma substitute_value v v' s p :
  describes v v' s -> forall q, substitute s p = Some q -> value v q = value v' p.
Proof.
  intros D; induction p as [|c m p IH]; simpl; intros q H; [succeeded; easy|].
  destruct (substitute_monomial s m) as [a|] eqn:A; succeeded; evaluate.
  rewrite (IH _ eq_refl); do 2 f_equal; clear - D A; revert a A.
  induction m; simpl; intros; succeeded; evaluate; [easy|].
  erewrite IHm, D by eauto; apply Rmult_comm.
Qed.

Section Table.
  Variables (S : symbols) (T : table).

  Fixpoint distinct_variables (us : list positive) : bool :=
    match us with
    | [] => true
    | u :: us =>
        match lookup u (atoms T) with
        | None => negb (existsb (Pos.eqb u) us) && distinct_variables us
        | Some _ => false
        end
    end.

  (** Distinct variables can take any values. *)
  Lemma assignment us (x : nat -> R) :
    ordered T = true -> distinct_variables us = true ->
    exists v, consistent S T v /\ forall i u, nth_error us i = Some u -> v u = x i.
  Proof.
    intros Ordered Distinct.
    assert (exists start : valuation, forall i u, nth_error us i = Some u ->
              lookup u (atoms T) = None /\ start u = x i) as [start Start].
    { revert x; induction us as [|w us IH]; intros x; simpl in *.
      - exists (fun _ => 0); intros [|i]; easy.
      - destruct (lookup w _) eqn:W; [easy|]. apply andb_prop in Distinct as [New Distinct].
        destruct (IH Distinct (fun i => x (1 + i)%nat)) as [start Start].
        exists (fun u => if (w =? u)%positive then x O else start u); intros [|i] u E; simpl in E.
        + injection E as <-; rewrite Pos.eqb_refl; easy.
        + destruct (w =? u)%positive eqn:Same; [|apply Start, E].
          rewrite (proj2 (existsb_exists _ _)) in New; [easy | eauto using nth_error_In]. }
    destruct (extension S T start Ordered) as [v [Consistent Same]].
    exists v; split; [easy|]; intros i u E; destruct (Start i u E); rewrite Same; easy.
  Qed.

  Fixpoint bind (us : list positive) (ps : list poly) : images :=
    match us, ps with u :: us, p :: ps => store u p (bind us ps) | _, _ => nothing end.

  (** Give each of these atoms its image, in turn. *)
  Fixpoint extend (us : list positive) (s : images) : option images :=
    match us with
    | [] => Some s
    | u :: us =>
        do a <- lookup u (atoms T);
        do ps <- map_all (substitute s) (arguments a);
        do p <- apply T (gate_of a) ps;
        extend us (store u p s)
    end.

  Definition substitution (variables reads : list positive) (ps : list poly) : option images :=
    if distinct_variables variables then extend reads (bind variables ps) else None.

  Lemma substitution_sound v variables reads ps s :
    ordered T = true -> consistent S T v -> substitution variables reads ps = Some s ->
    exists v', consistent S T v' /\ describes v v' s.
  Proof.
    unfold substitution; intros Ordered Consistent H; destruct (distinct_variables _) eqn:D;
      [|easy].
    destruct (assignment variables (fun i => value v (nth i ps Zero)) Ordered D) as [v'
      [Consistent' At]].
    exists v'; split; [easy|].
    assert (Start : describes v v' (bind variables ps)).
    { clear - At; revert ps At; induction variables as [|u us IH]; intros [|p ps] At;
        try apply throughout_nothing.
      apply throughout_store;
        [apply IH; intros i; apply (At (1 + i)%nat) | symmetry; apply (At O); easy]. }
    revert H Start; generalize (bind variables ps); clear At.
    induction reads as [|u us IH]; simpl; intros s0 H Start; succeeded; [easy|].
    apply (IH _ H), throughout_store; [easy|].
    erewrite (apply_value S T v), Consistent' by eassumption; unfold atom_value; f_equal.
    eapply map_all_map; [|eassumption]; apply Forall_forall; eauto using substitute_value.
  Qed.
End Table.
