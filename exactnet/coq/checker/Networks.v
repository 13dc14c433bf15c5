(** Running a network on terms. *)

From Coq Require Import QArith Reals List Lra.
From Checker Require Import Vocabulary Numbers Polynomials Terms Facts.
Import ListNotations.

Section Lowering.
  Variable T : table.

  Definition lower_signals (n : node) (ps : list poly) : list poly :=
    map (fun e => scale (Qred (weight e)) (nth (N.to_nat (source e)) ps Zero)) (edges n).

  (** Later sources are later unknowns, so adding from the left puts each term in front. *)
  Definition lower_argument (n : node) (ps : list poly) : poly :=
    fold_left add (lower_signals n ps) (constant (Qred (bias n))).

  (** The node's value, and when it is defined. *)
  Definition lower_node (n : node) (ps : list poly) : option (poly * logic) :=
    let z := lower_argument n ps in
    match kind n with
    | Identity => Some (z, truth)
    | Named f =>
        do p <- apply T (Function f) [z];
        Some (p, match f with Sqrt => Just (Is Nonnegative z) | Log => Just (Is Positive z) | _ =>
          truth end)
    | Rational top bottom =>
        do a <- apply T (Polynomial top) [z];
        do b <- apply T (Polynomial bottom) [z];
        do i <- apply T Inverse [b];
        do p <- apply T Multiply [a; i];
        Some (p, Just (Is Nonzero b))
    | Product =>
        match lower_signals n ps with
        | [a; b] => do p <- apply T Multiply [a; b]; Some (add p (constant (Qred (bias n))), truth)
        | _ => None
        end
    end.

  Definition also (a b : logic) : logic :=
    match a with Just (Is Nonnegative Zero) => b | _ => Both a b end.

  Fixpoint lower_nodes (ns : list node) (ps : list poly) : option (list poly * logic) :=
    match ns with
    | [] => Some (ps, truth)
    | n :: ns =>
        do own <- lower_node n ps;
        do rest <- lower_nodes ns (ps ++ [fst own]);
        Some (fst rest, also (snd own) (snd rest))
    end.

  (** That the symbol, at i and then the inputs, is each of these terms in turn. *)
  Fixpoint equations (s : positive) (ps : list poly) (i : nat) (results : list poly) : option logic
    :=
    match results with
    | [] => Some truth
    | r :: results =>
        do p <- apply T (Call s) (constant (Z.of_nat i # 1) :: ps);
        do rest <- equations s ps (1 + i) results;
        Some (Both (Just (Is Null (sub p r))) rest)
    end.

  Definition lower_outputs (f : network) (s : positive) (ps : list poly) : option logic :=
    do all <- lower_nodes (nodes f) ps;
    equations s ps 1 (map (fun j => nth (N.to_nat j) (fst all) Zero) (outputs f)).

  Definition lower_domain (f : network) (s : positive) (ps : list poly) : option logic :=
    do all <- lower_nodes (nodes f) ps;
    do p <- apply T (Test s) ps;
    let test := Just (Is Positive p) in
    Some (Both (Either (negation test) (snd all)) (Either test (negation (snd all)))).

  Variables (S : symbols) (v : valuation).
  Hypothesis Consistent : consistent S T v.

  Ltac applied :=
    repeat match goal with
    | E : apply T _ _ = Some _ |- _ =>
        apply (apply_value S T v Consistent) in E; unfold gate_at in E;
          cbn [gate_value map nth] in E
    end.

  Lemma lower_signals_value n ps :
    map (value v) (lower_signals n ps) = signals n (map (value v) ps).
  Proof.
    unfold lower_signals; rewrite map_map; apply map_ext; intros; evaluate.
    rewrite <- (map_nth (value v)); reflexivity.
  Qed.

  Lemma lower_argument_value n ps : value v (lower_argument n ps) = argument n (map (value v) ps).
  Proof.
    unfold lower_argument, argument.
    rewrite <- lower_signals_value, <- (Q2R_reduced (bias n)), <- (constant_value v).
    generalize (constant (Qred (bias n))).
    induction (lower_signals n ps) as [|a l IH]; simpl; intros; rewrite ?IH, ?add_value; ring.
  Qed.

  Lemma lower_node_value n ps p l : lower_node n ps = Some (p, l) ->
    value v p = node_value n (map (value v) ps) /\
    (logic_holds v l <-> node_defined n (map (value v) ps)).
  Proof.
    unfold lower_node, node_value, node_defined; pose proof (truth_holds v).
    rewrite <- lower_argument_value, <- lower_signals_value.
    destruct (kind n) as [|f|top bottom|]; intros; succeeded; applied.
    - tauto.
    - split; [assumption | destruct f; easy].
    - unfold Rdiv; simpl; unfold fact_holds; simpl; split; [congruence | split; congruence].
    - split; [evaluate; simpl; lra | tauto].
  Qed.

  Lemma also_holds a b : logic_holds v (also a b) <-> logic_holds v a /\ logic_holds v b.
  Proof. pose proof (truth_holds v); destruct a as [[[] []]| |]; easy. Qed.

  Lemma lower_nodes_value ns : forall ps all, lower_nodes ns ps = Some all ->
    map (value v) (fst all) = run ns (map (value v) ps) /\
    (logic_holds v (snd all) <-> all_defined ns (map (value v) ps)).
  Proof.
    induction ns as [|n ns IH]; simpl; intros ps all H.
    - succeeded; pose proof (truth_holds v); easy.
    - destruct (lower_node n ps) as [[p l]|] eqn:Own; [|easy].
      destruct (lower_nodes _ _) eqn:Rest; succeeded; simpl.
      apply lower_node_value in Own as [<- <-]; apply IH in Rest; rewrite map_app in Rest.
      rewrite also_holds; tauto.
  Qed.

  Lemma equations_hold s ps results : forall i l,
    (forall j, functions S s (map whole (INR (j + i) :: map (value v) ps))
                 (INR (j + i) :: map (value v) ps) = value v (nth j results Zero)) ->
    equations s ps i results = Some l -> logic_holds v l.
  Proof.
    induction results as [|r results IH]; cbn [equations]; intros i l Each H; succeeded;
      [apply truth_holds | split].
    - applied; simpl; unfold fact_holds; simpl; evaluate.
      specialize (Each O); cbn [map nth Nat.add] in Each; rewrite INR_IZR_INZ in Each; lra.
    - eapply IH; [|eassumption]; intros j; rewrite Nat.add_assoc, Nat.add_1_r;
        apply (Each (1 + j)%nat).
  Qed.

  Lemma lower_outputs_hold f s ps l :
    (forall ns xs, functions S s ns xs = output f (tl xs) (hd O ns)) ->
    lower_outputs f s ps = Some l -> logic_holds v l.
  Proof.
    unfold lower_outputs; intros Symbol H; destruct (lower_nodes _ _) eqn:All; [|easy].
    eapply equations_hold, H; intros j; rewrite Symbol; cbn [map hd tl].
    apply lower_nodes_value in All as [All _]; unfold output, entry.
    rewrite whole_INR, Nat.add_1_r, <- All, <- (map_nth (value v)), map_map; simpl; f_equal.
    apply map_ext; intros; apply (map_nth (value v) _ Zero).
  Qed.

  Lemma lower_domain_holds f s ps l :
    (forall ns xs, predicates S s ns xs = defined f xs) ->
    lower_domain f s ps = Some l -> logic_holds v l.
  Proof.
    unfold lower_domain; intros Symbol H; destruct (lower_nodes _ _) eqn:All; [|easy].
    destruct (apply T _ _) as [t|] eqn:Test; [|easy]; injection H as <-; applied.
    apply lower_nodes_value in All as [_ All]; cbn [logic_holds]; rewrite negation_holds, All.
    unfold fact_holds; simpl; rewrite opp_value, Test, Symbol.
    destruct (indicator_cases (defined f (map (value v) ps))) as [[? ->]|[? ->]];
      split; auto; left; lra.
  Qed.
End Lowering.
