(** Proofs, lemmas, and the theorem that a claim is true if [check] says so. *)

From Coq Require Import QArith Reals List Lra Lia FMapPositive Classical_Prop.
From Checker Require Import Vocabulary Numbers Polynomials Terms Substitution Facts Formulas Steps.
Import ListNotations.

Inductive proof :=
| Show (goals : references)
| Clash (a b : positive)
| Cases (k : positive) (first second : proof)
| Then (steps : list inference) (rest : proof)
| Have (facts : list fact) (reason rest : proof).

(** What is known is numbered from 1, in the order in which it came. *)
Record context := { known : dictionary logic; next : positive }.
Definition blank : context := {| known := nothing; next := 1 |}.
Definition learn (c : context) (ls : list logic) : context :=
  fold_left (fun c l => {| known := store (next c) l (known c); next := Pos.succ (next c) |}) ls c.

Definition context_holds (v : valuation) (c : context) :=
  throughout (fun _ => logic_holds v) (known c).

Lemma learn_holds v ls :
  Forall (logic_holds v) ls -> forall c, context_holds v c -> context_holds v (learn c ls).
Proof. induction 1; simpl; intros; [|apply IHForall, throughout_store]; assumption. Qed.

Section Checking.
  Variables (T : table) (givens : dictionary given).

  Section Proof.
    Variables (lemmas : dictionary lemma) (current : lemma).

    Fixpoint run_steps (steps : list inference) (c : context) : option context :=
      match steps with
      | [] => Some c
      | i :: steps =>
          do ls <- infer T givens lemmas current (known c) i; run_steps steps (learn c ls)
      end.

    Fixpoint proves (p : proof) (c : context) (goals : list fact) : bool :=
      match p with
      | Show ks => knows (known c) goals ks
      | Clash a b =>
          match fact_at (known c) a with
          | Some f => knows (known c) [opposite f] [b]
          | None => false
          end
      | Cases k first second =>
          match lookup k (known c) with
          | Some (Either a b) =>
              proves first (learn c (conjuncts a [])) goals &&
                proves second (learn c (conjuncts b [])) goals
          | _ => false
          end
      | Then steps rest =>
          match run_steps steps c with Some c => proves rest c goals | None => false end
      | Have facts reason rest =>
          if proves reason c facts then proves rest (learn c (map Just facts)) goals else false
      end.
  End Proof.

  (** Each lemma may use those before it. A wrong one is reported by its number. *)
  Fixpoint admit_lemmas (items : list (lemma * proof)) (k : positive) (lemmas : dictionary lemma) :=
    match items with
    | [] => inl lemmas
    | (l, p) :: items =>
        if proves lemmas l p (learn blank (map Just (hypotheses l))) (conclusions l)
        then admit_lemmas items (Pos.succ k) (store k l lemmas)
        else inr k
    end.

  Definition absurdity : lemma := Sequent [] [] [] [Is Positive Zero] Zero.

  (** The proof starts from the claim's negation, with these unknowns for its variables. *)
  Definition refutes_negation lemmas (claim : formula) (counts reals : list positive) (p : proof) :
    bool :=
    match lower T (map unknown counts) (map unknown reals) claim with
    | Some l =>
        let start := map Just (natural_facts (map unknown counts)) ++ conjuncts (negation l) [] in
        distinct_variables T (counts ++ reals) &&
        proves lemmas absurdity p (learn blank start) (conclusions absurdity)
    | None => false
    end.

  Variable S : symbols.
  Hypothesis Ordered : ordered T = true.
  Hypothesis Givens : throughout (fun _ => valid S) givens.

  Definition all_true := throughout (fun _ l => forall v, consistent S T v -> lemma_holds v l).

  Lemma proves_sound lemmas current v :
    consistent S T v -> all_true lemmas ->
    (forall v', consistent S T v' ->
       0 <= value v' (measure current) <= value v (measure current) - 1 ->
         lemma_holds v' current) ->
    forall p c goals, proves lemmas current p c goals = true -> context_holds v c ->
      Forall (fact_holds v) goals.
  Proof.
    intros Consistent Lemmas Smaller;
      induction p as [ks|a b|k p IHp q IHq|steps p IH|fs p IHp q IHq];
      simpl; intros c goals H C.
    - eapply knows_sound; eassumption.
    - destruct (fact_at _ a) eqn:A; [|easy]; apply (fact_at_holds _ v C) in A.
      apply (knows_sound _ v C), Forall_inv, opposite_holds in H; easy.
    - destruct (lookup k _) as [[| |a b]|] eqn:E; succeeded.
      destruct (C _ _ E); eauto using learn_holds, conjuncts_hold.
    - destruct (run_steps _ _ _ _) as [d|] eqn:E; [|easy]; apply (IH _ _ H); clear H; revert c C E.
      induction steps as [|i steps IHsteps]; simpl; intros c C E; succeeded; [easy|].
      eapply IHsteps, E; apply learn_holds; [eapply infer_sound|]; eassumption.
    - succeeded; apply (IHq _ _ H), learn_holds; [apply Forall_map; eapply IHp|]; eassumption.
  Qed.

  (** By induction on a bound of the measure. *)
  Lemma proved_lemma lemmas l p : all_true lemmas ->
    proves lemmas l p (learn blank (map Just (hypotheses l))) (conclusions l) = true ->
    forall v, consistent S T v -> lemma_holds v l.
  Proof.
    intros Lemmas H v; destruct (above_some_natural (value v (measure l))) as [n Bound];
      revert v Bound.
    induction n as [|n IH]; intros v Bound Consistent Assumed;
      (eapply proves_sound; try eassumption;
       [|apply learn_holds; [apply Forall_map, Assumed | apply throughout_nothing]]); intros v' ? ?.
    - simpl in Bound; lra.
    - rewrite S_INR in Bound; apply IH; [lra | assumption].
  Qed.

  Lemma admit_lemmas_sound items : forall k before after,
    admit_lemmas items k before = inl after -> all_true before -> all_true after.
  Proof.
    induction items as [|[l p] items IH]; simpl; intros k before after H Before;
      [injection H as <-; easy|].
    destruct (proves _ _ _ _ _) eqn:E; [|easy].
    apply (IH _ _ _ H), throughout_store; eauto using proved_lemma.
  Qed.

  Lemma refutes_negation_sound lemmas claim counts reals p ns xs : all_true lemmas ->
    refutes_negation lemmas claim counts reals p = true -> meaning S ns xs claim.
  Proof.
    unfold refutes_negation; intros Lemmas; destruct (lower _ _ _ _) as [l|] eqn:L; [|easy].
    intros [Distinct H]%andb_prop; set (n := length counts).
    destruct (assignment S T _ (fun i => if i <? n then INR (nth i ns O) else nth (i - n) xs 0)
      Ordered Distinct)
      as [v [Consistent At]].
    assert (Counts : forall i p, nth_error (map unknown counts) i = Some p ->
      value v p = INR (nth i ns O)).
    { intros i q; rewrite nth_error_map; destruct (nth_error counts i) as [u|] eqn:E; intros [= <-].
      assert (i < n)%nat by (apply nth_error_Some; congruence).
      rewrite unknown_value, (At i), (proj2 (Nat.ltb_lt _ _)) by now rewrite ?nth_error_app1.
      easy. }
    assert (Reals : forall i p, nth_error (map unknown reals) i = Some p -> value v p = nth i xs 0).
    { intros i q; rewrite nth_error_map; destruct (nth_error reals i) as [u|] eqn:E; intros [= <-].
      rewrite unknown_value, (At (i + n)%nat), (proj2 (Nat.ltb_ge _ _)), Nat.add_sub; try easy;
        try lia.
      rewrite nth_error_app2, Nat.add_sub by lia; easy. }
    apply (lower_holds _ _ _ S v ns xs Consistent Counts Reals _ _ L), NNPP; intros Fails.
    apply (proves_sound _ _ v Consistent Lemmas) in H.
    - apply Forall_inv, Rlt_irrefl in H; easy.
    - simpl; intros; lra.
    - apply learn_holds; [|apply throughout_nothing]; apply Forall_app; split.
      + apply Forall_map, natural_facts_hold; intros q [i E]%In_nth_error; eauto.
      + apply conjuncts_hold; [apply negation_holds, Fails | constructor].
  Qed.
End Checking.

Record certificate := {
  first_atom : positive; all_atoms : list atom; all_lemmas : list (lemma * proof);
  count_variables : list positive; real_variables : list positive; main : proof }.

Inductive verdict := Accepted | WrongTable | WrongLemma (k : positive) | WrongClaim.

Definition check (givens : list given) (claim : formula) (c : certificate) : verdict :=
  let T := tabulate (first_atom c) (all_atoms c) in
  let givens := numbered 1 givens in
  if ordered T then
    match admit_lemmas T givens (all_lemmas c) 1 nothing with
    | inl lemmas =>
        if refutes_negation T givens lemmas claim (count_variables c) (real_variables c) (main c)
        then Accepted else WrongClaim
    | inr k => WrongLemma k
    end
  else WrongTable.

Theorem sound S givens claim c :
  Forall (valid S) givens -> check givens claim c = Accepted -> forall ns xs, meaning S ns xs claim.
Proof.
  unfold check; intros Valid H ns xs.
  assert (Givens : throughout (fun _ => valid S) (numbered 1 givens)).
  { clear H; generalize 1%positive; induction Valid; intros;
      [apply throughout_nothing | apply throughout_store; auto]. }
  destruct (ordered _) eqn:Ordered; [|easy]; destruct (admit_lemmas _ _ _ _ _) eqn:Lemmas; [|easy].
  destruct (refutes_negation _ _ _ _ _ _ _) eqn:Main; [|easy].
  eapply refutes_negation_sound, Main; try assumption.
  eapply admit_lemmas_sound; try eassumption; apply throughout_nothing.
Qed.
