(** The networks of an exported theorem are the graphs of Statements.v, with rational weights.

    Vocabulary.v is a copy, which the Makefile takes, of the file that every export begins with. *)

From Coq Require Import QArith Lra Lia.
From Exactnet.Exported Require Vocabulary.
From Exactnet Require Import Networks.Graphs.
Module V := Exactnet.Exported.Vocabulary.

(** The activations that both files have. *)
Definition as_activation (a : V.activation) : option activation :=
  match a with
  | V.Identity => Some Identity
  | V.Named V.Relu => Some Relu
  | V.Named V.Floor => Some Floor
  | V.Named V.Ceil => Some Ceil
  | V.Named V.Trunc => Some Trunc
  | V.Rational p q => Some (Rational (map Q2R p) (map Q2R q))
  | _ => None
  end.

Definition as_node (n : V.node) : node := {|
  kind := match as_activation (V.kind n) with Some a => a | None => Identity end;
  bias := Q2R (V.bias n);
  edges := map (fun e => (N.to_nat (V.source e), Q2R (V.weight e))) (V.edges n) |}.

Definition as_graph (f : V.network) : graph := {|
  inputs := N.to_nat (V.inputs f);
  nodes := map as_node (V.nodes f);
  outputs := map N.to_nat (V.outputs f) |}.

(** f has only those activations, and each of its nodes reads only earlier ones. *)
Definition is_shared (f : V.network) :=
  (forall n, In n (V.nodes f) -> as_activation (V.kind n) <> None) /\
    is_graph (fun _ => True) (as_graph f).

Definition outputs_agree : Prop :=
  forall f x i, is_shared f -> length x = inputs (as_graph f) -> (i < length (V.outputs f))%nat ->
  V.output f x (S i) = value (as_graph f) (fun k => nth k x 0) (nth i (outputs (as_graph f)) O).

Definition sizes_agree : Prop :=
  forall f, is_shared f ->
  V.size f = size (as_graph f) /\ V.depth f = depth (as_graph f) /\ V.width f = width (as_graph f).

Lemma floor_agrees z : V.floor z = floor z.
Proof. reflexivity. Qed.

Lemma ceil_agrees z : V.ceil z = IZR (Raux.Zceil z).
Proof. unfold V.ceil, Raux.Zceil; rewrite floor_agrees, opp_IZR; reflexivity. Qed.

Lemma trunc_agrees z : V.trunc z = IZR (Raux.Ztrunc z).
Proof.
  unfold V.trunc; destruct (Rle_dec 0 z).
  - rewrite Raux.Ztrunc_floor by assumption; apply floor_agrees.
  - rewrite Raux.Ztrunc_ceil by lra; apply ceil_agrees.
Qed.

Lemma horner_agrees p z : V.horner p z = horner (map Q2R p) z.
Proof. induction p; simpl; congruence. Qed.

Lemma node_agrees n values : as_activation (V.kind n) <> None ->
  V.node_value n values = activate (kind (as_node n)) (argument (as_node n)
    (fun i => nth i values 0)).
Proof.
  replace (argument _ _) with (V.argument n values).
  - unfold V.node_value; simpl; destruct (V.kind n) as [|[]| |]; try easy; intros _; simpl;
      rewrite ?horner_agrees; auto using floor_agrees, ceil_agrees, trunc_agrees.
  - unfold V.argument, V.signals, argument; simpl; f_equal; induction (V.edges n); simpl;
      congruence.
Qed.

Lemma nth_table {A} (v : nat -> A) k i d : (i < k)%nat -> nth i (map v (seq 0 k)) d = v i.
Proof.
  intros; rewrite (nth_indep _ d (v O)), map_nth, seq_nth by now rewrite ?map_length, ?seq_length.
  easy.
Qed.

Lemma longer_table {A} (v : nat -> A) k : map v (seq 0 k) ++ [v k] = map v (seq 0 (S k)).
Proof. rewrite seq_S, map_app; reflexivity. Qed.

Section Network.
  Variable f : V.network.
  Hypothesis Shared : is_shared f.
  Let g := as_graph f.
  Let Acyclic : is_graph (fun _ => True) g := proj2 Shared.

  (** These are the nodes of f from number k on. *)
  Fixpoint from (k : nat) (ns : list V.node) : Prop :=
    match ns with
    | [] => True
    | n :: ns =>
        (In k (numbers g) /\ node_at g k = as_node n /\ as_activation (V.kind n) <> None) /\
          from (S k) ns
    end.

  Lemma all_nodes : from (inputs g) (V.nodes f).
  Proof.
    enough (H : forall rest done, V.nodes f = done ++ rest -> from (length done + inputs g) rest)
      by apply (H _ [] eq_refl).
    induction rest as [|n rest IH]; intros done E; [exact I|]; repeat split.
    - apply in_numbers; unfold count; simpl; rewrite E, map_length, app_length; simpl; lia.
    - unfold node_at; rewrite Nat.add_sub; simpl; rewrite E, map_app, <- (map_length as_node).
      apply nth_middle.
    - apply Shared; rewrite E; apply in_elt.
    - specialize (IH (done ++ [n])); rewrite app_length, Nat.add_1_r, <- app_assoc in IH;
        exact (IH E).
  Qed.

  Lemma run_agrees x ns : forall k, from k ns ->
    V.run ns (map (value g x) (seq 0 k)) = map (value g x) (seq 0 (k + length ns)).
  Proof.
    induction ns as [|n ns IH]; intros k; [rewrite Nat.add_0_r; easy|].
    intros [[Number [At Known]] Rest]; cbn [V.run length];
      rewrite <- Nat.add_succ_comm, <- IH by easy.
    rewrite <- longer_table, (value_node Acyclic _ _ Number), node_agrees, <- At by easy.
    do 4 f_equal; apply argument_ext; intros; apply nth_table, (parent_before Acyclic); easy.
  Qed.

  Lemma levels_from ns : forall k, from k ns ->
    V.active_levels ns (map (level g) (seq 0 k)) =
    map (level g) (filter (fun j => is_active (node_at g j)) (seq k (length ns))).
  Proof.
    induction ns as [|n ns IH]; intros k; [easy|]; intros [[Number [At Known]] Rest].
    assert (Active : V.is_active n = is_active (node_at g k)).
    { rewrite At; unfold V.is_active, is_active; simpl; destruct (V.kind n) as [|[]| |]; easy. }
    pose proof (level_node Acyclic k Number) as Level; cbn [V.active_levels length seq filter].
    replace (map _ (V.edges n)) with (map (level g) (parents (node_at g k))).
    - rewrite Active; destruct (is_active _); cbn [map Nat.b2n] in *;
        rewrite ?Nat.add_1_r, ?Nat.add_0_r in Level; rewrite <- Level, longer_table, IH; easy.
    - rewrite (map_ext_in _ (fun i => nth i (map (level g) (seq 0 k)) O)).
      + rewrite At; unfold parents; simpl; rewrite !map_map; reflexivity.
      + intros; symmetry; apply nth_table, (parent_before Acyclic); easy.
  Qed.

  Lemma levels_agree : V.levels f = map (level g) (actives g).
  Proof.
    unfold V.levels, actives, numbers; replace (repeat _ _) with (map (level g) (seq 0 (inputs g))).
    - rewrite (levels_from _ _ all_nodes); simpl; rewrite map_length; reflexivity.
    - rewrite <- (seq_length (N.to_nat _) 0), <- (map_length (level g)); apply Forall_eq_repeat.
      apply Forall_map, Forall_forall; intros j [_ J]%in_seq; rewrite level_input; easy.
  Qed.

  Lemma depth_agrees : V.depth f = depth g.
  Proof.
    unfold V.depth; rewrite levels_agree; set (most := list_max _).
    assert (Most : forall j, In j (actives g) -> (level g j <= most)%nat).
    { apply Forall_forall, (Forall_map (level g) (fun k => k <= most)%nat), list_max_le, le_n. }
    apply Nat.le_antisymm; apply list_max_le, Forall_map, Forall_forall.
    - intros j [J%in_numbers _]%filter_In; apply level_le_depth, J.
    - intros j; induction j as [j IH] using lt_wf_ind; intros J.
      destruct (is_active (node_at g j)) eqn:Active; [apply Most, filter_In; easy|].
      rewrite (level_node Acyclic j J), Active, Nat.add_0_r.
      apply list_max_le, Forall_map, Forall_forall; intros i I%(parent_before Acyclic j _ J).
      destruct (lt_dec i (inputs g));
        [rewrite level_input; lia | apply IH; rewrite ?in_numbers; lia].
  Qed.
End Network.

Theorem outputs_agree_holds : outputs_agree.
Proof.
  intros f x i Shared Length Index; set (g := as_graph f) in *; set (v := value g _).
  assert (Start : x = map v (seq 0 (inputs g))).
  { apply (nth_ext _ _ 0 0); [rewrite map_length, seq_length; easy|]; intros k ?.
    rewrite nth_table by lia; unfold v; rewrite value_input by lia; reflexivity. }
  unfold V.output, V.entry; rewrite Start; unfold v, g;
    rewrite (run_agrees f Shared) by apply all_nodes, Shared.
  rewrite <- (map_map N.to_nat (fun j => nth j _ 0)); cbn [pred].
  erewrite nth_indep, map_nth by now rewrite !map_length.
  apply nth_table; rewrite <- (map_length as_node); apply (proj1 (proj2 Shared)), nth_In; simpl;
    rewrite map_length; easy.
Qed.

Theorem sizes_agree_holds : sizes_agree.
Proof.
  intros f Shared; pose proof (depth_agrees f Shared) as Depth; repeat split; [|exact Depth|].
  - unfold V.size; rewrite levels_agree by easy; apply map_length.
  - unfold V.width, width, layer; fold (V.depth f); rewrite Depth, levels_agree by easy.
    f_equal; apply map_ext; intros i; induction (actives _) as [|j l IH]; [easy|]; cbn [map filter].
    rewrite (Nat.eqb_sym i); destruct (_ =? _); simpl; congruence.
Qed.
