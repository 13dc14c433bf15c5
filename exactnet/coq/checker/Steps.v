(** The steps of a proof. Each computes new facts from numbered ones. *)

From Coq Require Import QArith Reals List Lra FMapPositive.
From Checker Require Import Vocabulary Numbers Polynomials Terms Substitution Facts Formulas.
From Checker Require Import Networks Signs.
Import ListNotations.

(** What is proved outside the checker: a formula for all values, or what a symbol stands for. *)
Inductive given :=
| Formula (f : formula) | Outputs (f : network) (symbol : positive)
| Domain (f : network) (symbol : positive).

Definition valid (S : symbols) (g : given) : Prop :=
  forall ns xs,
  match g with
  | Formula f => meaning S ns xs f
  | Outputs f s => functions S s ns xs = output f (tl xs) (hd O ns)
  | Domain f s => predicates S s ns xs = defined f xs
  end.

(** [reads] lists the atoms under the facts and the measure, from the lowest up. *)
Record lemma := Sequent {
  variables : list positive; reads : list positive;
  hypotheses : list fact; conclusions : list fact; measure : poly }.

Definition lemma_holds (v : valuation) (l : lemma) : Prop :=
  Forall (fact_holds v) (hypotheses l) -> Forall (fact_holds v) (conclusions l).

Notation references := (list positive).
Record summand := Summand { multiplier : poly; factors : references }.

Inductive inference :=
| Trivial (r : relation) (c : Q)
| Combine (r : relation) (summands : list summand)
| Square (p : poly)
| Unfold (u : positive)
| Congruent (u : positive) (equations : references)
| Bernstein (strict : bool) (x : poly) (cs : list Z) (a w d : Z) (tree : bisection)
    (ends : references)
| Count (n : natural) (counts : list poly) (naturals : references)
| Given (k : positive) (counts reals : list poly) (naturals premises : references)
| Recall (k : positive) (premises : references)
| Use (k : positive) (ps : list poly) (premises : references)
| Recur (ps : list poly) (smaller premises : references).

Section Rules.
  Variables (T : table) (givens : dictionary given) (lemmas : dictionary lemma) (current : lemma).
  Variable known : dictionary logic.

  Definition fact_at (k : positive) : option fact :=
    match lookup k known with Some (Just f) => Some f | _ => None end.

  Definition knows (fs : list fact) (ks : references) : bool :=
    match map_all fact_at ks with Some gs => list_eqb fact_eqb fs gs | None => false end.

  (** What is known of a product or a sum, from what is known of its two parts. *)
  Definition product_relation (a b : option relation) : option relation :=
    match a, b with
    | Some Null, _ => a
    | _, Some Null => b
    | Some Positive, Some (Positive | Nonnegative | Nonzero) => b
    | Some Nonnegative, Some (Positive | Nonnegative) => a
    | Some Integral, Some Integral => Some Integral
    | _, _ => None
    end.
  Definition sum_relation (a b : relation) : option relation :=
    match a, b with
    | Null, _ => Some b
    | _, Null => Some a
    | Nonnegative, (Positive | Nonnegative) => Some b
    | Positive, (Positive | Nonnegative) => Some a
    | Integral, Integral => Some Integral
    | _, _ => None
    end.
  Definition weakens (a b : relation) : bool :=
    match a, b with
    | Null, (Nonnegative | Integral) | Positive, (Nonnegative | Nonzero) => true
    | _, _ => relation_beq a b
    end.

  (** A constant multiplier is taken as an integer if that is the [aim], and otherwise
    by its sign. *)
  Definition multiplier_relation (aim : relation) (p : poly) : option relation :=
    do c <- as_constant p;
    let r := match aim with Integral => Integral | _ => Positive end in
    if plainly r c then Some r else None.

  Fixpoint multiply_out (aim : relation) (p : poly) (ks : references) :
      option (option relation * poly) :=
    match ks with
    | [] => Some (multiplier_relation aim p, p)
    | k :: ks =>
        do f <- fact_at k;
        do rest <- multiply_out aim p ks;
        Some (product_relation (fst rest) (Some (relation_of f)), mul (snd rest) (poly_of f))
    end.

  Fixpoint combination (aim : relation) (summands : list summand) : option fact :=
    match summands with
    | [] => Some (Is Null Zero)
    | Summand p ks :: summands =>
        do own <- multiply_out aim p ks;
        do a <- fst own;
        do rest <- combination aim summands;
        do r <- sum_relation a (relation_of rest);
        Some (Is r (add (snd own) (poly_of rest)))
    end.

  Definition unfolded (a : atom) : option poly :=
    match a with
    | Atom Multiply [p; q] => Some (mul p q)
    | Atom (Polynomial cs) [z] => Some (compose cs z)
    | _ => None
    end.

  (** Each term less a term that is known to be 0. *)
  Fixpoint rewritten (ps : list poly) (ks : references) : option (list poly) :=
    match ps, ks with
    | [], [] => Some []
    | p :: ps, k :: ks =>
        match fact_at k with
        | Some (Is Null e) => do rest <- rewritten ps ks; Some (sub p e :: rest)
        | _ => None
        end
    | _, _ => None
    end.

  Definition instance (g : given) (counts reals : list poly) : option logic :=
    match g with
    | Formula f => lower T counts reals f
    | Outputs f s => lower_outputs T f s reals
    | Domain f s => lower_domain T f s reals
    end.

  (** Modus ponens: each premise rules out the first alternative. *)
  Fixpoint detach (l : logic) (ks : references) : option logic :=
    match ks, l with
    | [], _ => Some l
    | k :: ks, Either (Just f) rest => if knows [opposite f] [k] then detach rest ks else None
    | _, _ => None
    end.

  Definition substitute_facts (s : images) : list fact -> option (list fact) :=
    map_all (fun f => do p <- substitute s (poly_of f); Some (Is (relation_of f) p)).

  Definition use (l : lemma) (s : images) (ks : references) : option (list fact) :=
    do needed <- substitute_facts s (hypotheses l);
    if knows needed ks then substitute_facts s (conclusions l) else None.

  Definition new_facts (i : inference) : option (list fact) :=
    match i with
    | Trivial r c => if plainly r c then Some [Is r (constant c)] else None
    | Combine r summands =>
        do f <- combination r summands;
        if weakens (relation_of f) r then Some [Is r (poly_of f)] else None
    | Square p => Some [Is Nonnegative (mul p p)]
    | Unfold u => do a <- lookup u (atoms T); do p <- unfolded a; Some [Is Null (sub (unknown u) p)]
    | Congruent u ks =>
        do a <- lookup u (atoms T);
        do ps <- rewritten (arguments a) ks;
        do p <- apply T (gate_of a) ps;
        Some [Is Null (sub (unknown u) p)]
    | Bernstein strict x cs a w d tree ks =>
        let above := sub (scale (d # 1) x) (constant (a # 1)) in
        let inside := [Is Nonnegative above; Is Nonnegative (sub (constant (w # 1)) above)] in
        if knows inside ks && has_sign strict cs a w d tree
        then Some [Is (if strict then Positive else Nonnegative) (compose (map inject_Z cs) x)]
        else None
    | Count n counts ks =>
        do p <- lower_natural T counts n;
        if knows (natural_facts counts) ks then Some (natural_facts [p]) else None
    | Recall k ks =>
        do l <- lookup k lemmas; if knows (hypotheses l) ks then Some (conclusions l) else None
    | Use k ps ks =>
        do l <- lookup k lemmas; do s <- substitution T (variables l) (reads l) ps; use l s ks
    | Recur ps smaller ks =>
        do s <- substitution T (variables current) (reads current) ps;
        do m <- substitute s (measure current);
        let fall := sub (sub (measure current) m) (constant 1) in
        if knows [Is Nonnegative m; Is Nonnegative fall] smaller then use current s ks else None
    | Given _ _ _ _ _ => None
    end.

  Definition infer (i : inference) : option (list logic) :=
    match i with
    | Given k counts reals naturals ks =>
        do g <- lookup k givens;
        do l <- instance g counts reals;
        do m <- detach l ks;
        if knows (natural_facts counts) naturals then Some (conjuncts m []) else None
    | _ => do fs <- new_facts i; Some (map Just fs)
    end.

  (** ** Soundness *)

  Variables (S : symbols) (v : valuation).
  Hypothesis Ordered : ordered T = true.
  Hypothesis Consistent : consistent S T v.
  Hypothesis Givens : throughout (fun _ => valid S) givens.
  Hypothesis Lemmas : throughout (fun _ l => forall v, consistent S T v -> lemma_holds v l) lemmas.
  Hypothesis Smaller : forall v', consistent S T v' ->
    0 <= value v' (measure current) <= value v (measure current) - 1 -> lemma_holds v' current.
  Hypothesis Known : throughout (fun _ => logic_holds v) known.

  Lemma fact_at_holds k f : fact_at k = Some f -> fact_holds v f.
  Proof.
    unfold fact_at; destruct (lookup k known) as [[]|] eqn:E; intros; succeeded;
      apply (Known _ _ E).
  Qed.

  Lemma knows_sound fs ks : knows fs ks = true -> Forall (fact_holds v) fs.
  Proof.
    unfold knows; destruct (map_all _ _) as [gs|] eqn:E; [|easy].
    intros ->%(list_eqb_eq _ fact_eqb_eq); revert gs E.
    induction ks; simpl; intros; succeeded; eauto using fact_at_holds.
  Qed.

  Lemma knows_two f g ks : knows [f; g] ks = true -> fact_holds v f /\ fact_holds v g.
  Proof. intros H%knows_sound; rewrite Forall_forall in H; split; apply H; simpl; auto. Qed.

  Definition perhaps (r : option relation) (z : R) :=
    match r with Some r => related r z | None => True end.

  Lemma product_relation_sound a b x y :
    perhaps a x -> related b y -> perhaps (product_relation a (Some b)) (x * y).
  Proof.
    destruct a as [[]|], b; simpl; intros; subst; trivial; try ring;
      auto using integer_mul, Rmult_gt_0_compat, Rmult_integral_contrapositive_currified,
        Rgt_not_eq;
      apply Rle_ge, Rmult_le_pos; lra.
  Qed.

  Lemma sum_relation_sound a b r x y :
    sum_relation a b = Some r -> related a x -> related b y -> related r (x + y).
  Proof.
    destruct a, b; intros [= <-]; simpl; intros; subst; rewrite ?Rplus_0_l, ?Rplus_0_r;
      auto using integer_add; lra.
  Qed.

  Lemma weakens_sound a b z : weakens a b = true -> related a z -> related b z.
  Proof. destruct a, b; intros [=]; simpl; trivial; try lra; exists 0%Z; easy. Qed.

  Lemma multiply_out_sound aim p ks :
    forall own, multiply_out aim p ks = Some own -> perhaps (fst own) (value v (snd own)).
  Proof.
    induction ks as [|k ks IH]; cbn [multiply_out]; intros; succeeded; cbn [fst snd].
    - destruct (multiplier_relation aim p) eqn:E; [|easy]; unfold multiplier_relation in E;
        succeeded.
      erewrite as_constant_value by eassumption; apply plainly_related; assumption.
    - rewrite mul_value; apply product_relation_sound; [auto | eapply fact_at_holds; eassumption].
  Qed.

  Lemma combination_sound aim summands :
    forall f, combination aim summands = Some f -> fact_holds v f.
  Proof.
    induction summands as [|[p ks] summands IH]; simpl; intros f H; [succeeded; easy|].
    destruct (multiply_out aim p ks) as [[[a|] q]|] eqn:Own; simpl in H; succeeded.
    unfold fact_holds; simpl; rewrite add_value.
    eapply sum_relation_sound;
      [eassumption | apply (multiply_out_sound _ _ _ _ Own) | apply IH; easy].
  Qed.

  Lemma rewritten_value ps :
    forall ks qs, rewritten ps ks = Some qs -> map (value v) qs = map (value v) ps.
  Proof.
    induction ps; intros [|k ks] qs H; simpl in H; try (succeeded; easy).
    destruct (fact_at k) as [[[] e]|] eqn:E; succeeded; simpl; f_equal; eauto.
    apply fact_at_holds in E; rewrite sub_value, E; apply Rminus_0_r.
  Qed.

  Lemma counts_value counts ks : knows (natural_facts counts) ks = true ->
    forall i p, nth_error counts i = Some p ->
      value v p = INR (nth i (map whole (map (value v) counts)) O).
  Proof.
    intros H%knows_sound; induction counts; intros [|i] p E; simpl in *; succeeded;
      inversion_clear H as [|? ? Whole Rest]; inversion_clear Rest; [symmetry; apply INR_whole|];
        auto.
  Qed.

  Lemma instance_holds g counts reals ks l : valid S g ->
    knows (natural_facts counts) ks = true -> instance g counts reals = Some l -> logic_holds v l.
  Proof.
    destruct g; simpl; intros Valid Counts H.
    - refine (proj2
        (lower_holds T counts reals S v _ (map (value v) reals) _ (counts_value _ _ Counts) _ _ _ H)
        _);
        [assumption | | apply Valid].
      intros i p E; symmetry; apply nth_error_nth, map_nth_error, E.
    - exact (lower_outputs_hold T S v Consistent _ _ _ _ Valid H).
    - exact (lower_domain_holds T S v Consistent _ _ _ _ Valid H).
  Qed.

  Lemma detach_holds ks : forall l m, detach l ks = Some m -> logic_holds v l -> logic_holds v m.
  Proof.
    induction ks as [|k ks IH]; intros l m H L; [destruct l; simpl in H; succeeded; easy|].
    destruct l as [| |[f| |] rest]; try easy; cbn [detach] in H; destruct (knows _ _) eqn:K;
      [|easy].
    apply knows_sound, Forall_inv, opposite_holds in K; apply (IH _ _ H); simpl in L; tauto.
  Qed.

  Lemma substitute_facts_hold v' s fs : describes v v' s -> forall gs,
    substitute_facts s fs = Some gs -> Forall (fact_holds v) gs <-> Forall (fact_holds v') fs.
  Proof.
    intros D; induction fs as [|f fs IH]; simpl; intros; succeeded; [split; constructor|].
    rewrite !Forall_cons_iff, IH by easy; unfold fact_holds at 1; simpl.
    erewrite substitute_value by eassumption; easy.
  Qed.

  Lemma use_sound v' l s ks fs :
    describes v v' s -> lemma_holds v' l -> use l s ks = Some fs -> Forall (fact_holds v) fs.
  Proof.
    unfold use; intros D L H; destruct (substitute_facts s (hypotheses l)) eqn:Needed; succeeded.
    apply (substitute_facts_hold _ _ _ D _ H), L, (substitute_facts_hold _ _ _ D _ Needed).
    eapply knows_sound; eassumption.
  Qed.

  Ltac one_fact := constructor; [unfold fact_holds; cbn [relation_of poly_of] | constructor].

  Lemma new_facts_hold i fs : new_facts i = Some fs -> Forall (fact_holds v) fs.
  Proof.
    destruct i; cbn [new_facts]; intros H.
    - succeeded; one_fact; evaluate; apply plainly_related; assumption.
    - succeeded; one_fact; eapply weakens_sound, combination_sound; eassumption.
    - succeeded; one_fact; evaluate; apply Rle_ge, Rle_0_sqr.
    - destruct (lookup u _) eqn:A; [apply Consistent in A | easy]; unfold unfolded in H; succeeded;
        one_fact; evaluate; rewrite A; apply Rminus_diag_eq; reflexivity.
    - destruct (lookup u _) eqn:A; [apply Consistent in A | easy]; succeeded; one_fact; evaluate.
      erewrite A, apply_value, rewritten_value by eassumption; apply Rminus_diag_eq; reflexivity.
    - destruct (_ && _)%bool eqn:E; [|easy]; injection H as <-; one_fact.
      apply andb_prop in E as [[Low High]%knows_two Sign]; unfold fact_holds in *;
        simpl in Low, High.
      evaluate; apply (has_sign_sound _ _ _ _ _ _ (value v x)) in Sign;
        [destruct strict; easy | lra].
    - destruct (lower_natural _ _ _) as [p|] eqn:P; [|easy]; destruct (knows _ _) eqn:K; [|easy].
      injection H as <-; apply (natural_facts_hold v [p]); intros ? [<-|[]]; eexists.
      eapply lower_natural_value; eauto using counts_value.
    - easy.
    - succeeded; eapply Lemmas; eauto using knows_sound.
    - destruct (lookup k _) eqn:L; [|easy]; destruct (substitution _ _ _ _) eqn:E; [|easy].
      destruct (substitution_sound S T v _ _ _ _ Ordered Consistent E) as [v' [C D]].
      eapply use_sound, H; [|eapply Lemmas]; eassumption.
    - destruct (substitution _ _ _ _) as [s|] eqn:E; [|easy].
      destruct (substitution_sound S T v _ _ _ _ Ordered Consistent E) as [v' [C D]].
      destruct (substitute s _) eqn:M; [|easy]; destruct (knows _ _) eqn:K; [|easy].
      apply knows_two in K; unfold fact_holds in K; simpl in K; evaluate.
      apply (substitute_value _ _ _ _ D) in M; eapply use_sound, H; [eassumption|].
      apply Smaller; [assumption | lra].
  Qed.

  Theorem infer_sound i ls : infer i = Some ls -> Forall (logic_holds v) ls.
  Proof.
    destruct i; unfold infer; intros H; succeeded;
      try (apply Forall_map; eapply new_facts_hold; eassumption).
    apply conjuncts_hold; [|constructor]; eauto using detach_holds, instance_holds.
  Qed.
End Rules.
