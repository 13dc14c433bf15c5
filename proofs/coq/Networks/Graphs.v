(** The equations that the values and levels of a graph satisfy. *)

From Exactnet Require Export Basics.Elementary.

Lemma in_numbers g j : In j (numbers g) <-> (inputs g <= j < count g)%nat.
Proof. apply in_seq. Qed.

Lemma in_layer g i j :
  In j (layer g i) <-> In j (numbers g) /\ is_active (node_at g j) = true /\ level g j = i.
Proof.
  unfold layer, actives. rewrite !filter_In, Nat.eqb_eq. tauto.
Qed.

Lemma node_at_in g j : In j (numbers g) -> In (node_at g j) (nodes g).
Proof. intros Hj%in_numbers. apply nth_In. unfold count in Hj. lia. Qed.

Lemma argument_ext n v w : (forall i, In i (parents n) -> v i = w i) -> argument n v = argument n w.
Proof.
  intros H. unfold argument. f_equal. apply sum_over_ext.
  intros e He. rewrite H; [easy | now apply in_map].
Qed.

Lemma value_input g x j : (j < inputs g)%nat -> value g x j = x j.
Proof. intros H%Nat.ltb_lt. unfold value. simpl. now rewrite H. Qed.

Lemma level_input g j : (j < inputs g)%nat -> level g j = O.
Proof. intros H%Nat.ltb_lt. unfold level. simpl. now rewrite H. Qed.

Lemma level_le_depth g j : (j < count g)%nat -> (level g j <= depth g)%nat.
Proof.
  intros Hj.
  destruct (Nat.lt_ge_cases j (inputs g)); [rewrite level_input; lia|].
  apply list_max_map_ge, in_numbers. lia.
Qed.

Section Acyclic.
  Context {allowed : activation -> Prop} {g : graph} (Hg : is_graph allowed g).

  Lemma parent_before j i : In j (numbers g) -> In i (parents (node_at g j)) ->
    (i < j < count g)%nat.
  Proof. intros Hj Hi. split; [now apply Hg | now apply in_numbers]. Qed.

  Lemma graph_induction (P : nat -> Prop) :
    (forall j, (j < inputs g)%nat -> P j) ->
    (forall j, In j (numbers g) -> (forall i, In i (parents (node_at g j)) -> P i) -> P j) ->
    forall j, (j < count g)%nat -> P j.
  Proof.
    intros Hinput Hnode j.
    induction j as [j IH] using lt_wf_ind.
    intros Hj.
    destruct (Nat.lt_ge_cases j (inputs g)); [auto|].
    assert (Hin : In j (numbers g)) by now apply in_numbers.
    apply Hnode; [easy|].
    intros i Hi%(parent_before j i Hin).
    apply IH; lia.
  Qed.

  (** If a step reads only its node's parents, then more fuel changes nothing. *)
  Lemma along_node {A} (start : nat -> A) step j :
    (forall n v w, (forall i, In i (parents n) -> v i = w i) -> step n v = step n w) ->
    In j (numbers g) ->
    along g start step (S j) j = step (node_at g j) (fun i => along g start step (S i) i).
  Proof.
    intros Hlocal Hj.
    assert (Hfuel : forall a b i, (i < count g)%nat -> (i < a)%nat -> (i < b)%nat ->
                      along g start step a i = along g start step b i).
    { induction a; intros [|b] i Hi Ha Hb; try lia. simpl.
      destruct (Nat.ltb_spec i (inputs g)); [easy|]. apply Hlocal.
      intros p Hp%parent_before; [apply IHa; lia | now apply in_numbers]. }
    cbn [along].
    destruct (Nat.ltb_spec j (inputs g)); [apply in_numbers in Hj; lia|].
    apply Hlocal.
    intros i Hi%(parent_before j i Hj).
    apply (Hfuel j (S i)); lia.
  Qed.

  Lemma value_node x j :
    In j (numbers g) ->
      value g x j = activate (kind (node_at g j)) (argument (node_at g j) (value g x)).
  Proof.
    apply (along_node x (fun n v => activate (kind n) (argument n v))).
    intros. f_equal. now apply argument_ext.
  Qed.

  Lemma level_node j :
    In j (numbers g) ->
    level g j = (list_max (map (level g) (parents (node_at g j)))
      + Nat.b2n (is_active (node_at g j)))%nat.
  Proof.
    apply (along_node (fun _ => O)
      (fun n l => list_max (map l (parents n)) + Nat.b2n (is_active n))%nat).
    intros. do 2 f_equal. now apply map_ext_in.
  Qed.

  Lemma level_parent j i :
    In j (numbers g) -> In i (parents (node_at g j)) ->
    (level g i + Nat.b2n (is_active (node_at g j)) <= level g j)%nat.
  Proof.
    intros Hj Hi%(list_max_map_ge (level g)).
    rewrite (level_node j Hj). lia.
  Qed.

  Lemma level_active j : In j (numbers g) -> is_active (node_at g j) = true -> (1 <= level g j)%nat.
  Proof. intros Hj E. rewrite (level_node j Hj), E. simpl. lia. Qed.

  Lemma node_cases j :
    In j (numbers g) ->
    is_active (node_at g j) = false /\ kind (node_at g j) = Identity \/
    is_active (node_at g j) = true /\ allowed (kind (node_at g j)).
  Proof.
    intros [_ Hkind]%Hg. unfold is_active.
    destruct (kind (node_at g j)); [now left | ..]; destruct Hkind; auto; discriminate.
  Qed.

  Lemma layer_le_width i : (length (layer g i) <= width g)%nat.
  Proof.
    destruct (layer g i) as [|j rest] eqn:E; [apply Nat.le_0_l|].
    rewrite <- E.
    assert (In j (layer g i)) as (Hj & Hactive & <-)%in_layer by (rewrite E; now left).
    apply (list_max_map_ge (fun i => length (layer g i))), in_seq.
    pose proof (level_active j Hj Hactive).
    apply in_numbers in Hj.
    pose proof (level_le_depth g j). lia.
  Qed.

  Lemma first_output_exists : length (outputs g) = 1%nat -> (hd O (outputs g) < count g)%nat.
  Proof.
    intros H. apply (proj1 Hg).
    destruct (outputs g); [easy | now left].
  Qed.
End Acyclic.

(** A graph whose nodes begin with those of g has the same values and levels there. *)
Lemma prefix_agrees {A B} g g' more j :
  is_graph A g -> is_graph B g' -> inputs g' = inputs g -> nodes g' = nodes g ++ more ->
  (j < count g)%nat -> level g' j = level g j /\ forall x, value g' x j = value g x j.
Proof.
  intros Hg Hg' Einputs Enodes. revert j.
  apply (graph_induction Hg).
  - intros j Hj.
    split; intros; rewrite ?level_input, ?value_input; auto; lia.
  - intros j Hj IH.
    pose proof (proj1 (in_numbers g j) Hj) as Hrange.
    unfold count in Hrange.
    assert (Hj' : In j (numbers g')).
    { apply in_numbers. unfold count.
      rewrite Enodes, app_length. lia. }
    assert (E : node_at g' j = node_at g j).
    { unfold node_at. rewrite Einputs, Enodes.
      apply app_nth1. lia. }
    split.
    + rewrite (level_node Hg), (level_node Hg'), E by easy.
      do 2 f_equal. apply map_ext_in, IH.
    + intros x.
      rewrite (value_node Hg), (value_node Hg'), E by easy.
      f_equal. apply argument_ext. intros. now apply IH.
Qed.
