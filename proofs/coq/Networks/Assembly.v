(** Building ReLU graphs node by node, while counting nodes and levels. *)

From Exactnet Require Export Networks.Graphs Networks.Spans.

(** A graph under construction. A node that would pass the depth [cap] is never added: no output
    within that depth could read it. *)
Record site := {
  built : graph;
  cap : nat;
  built_is_graph : is_graph (eq Relu) built;
  built_depth : (depth built <= cap)%nat
}.

Definition ready (s : site) (k : nat) (h : point -> R) :=
  (cap s < k)%nat \/
  exists j, (j < count (built s))%nat /\ (level (built s) j <= k)%nat /\
    forall x, value (built s) x j = h x.

(** h is an affine combination of nodes of s, up to level k. *)
Notation has s k := (spans (ready s k)).

Definition keeps (s s' : site) := forall k h, has s k h -> has s' k h.

(** At most n more ReLU nodes make P true. *)
Definition builds (s : site) (n : nat) (P : site -> Prop) :=
  exists s', cap s' = cap s /\ inputs (built s') = inputs (built s) /\
             (size (built s') <= size (built s) + n)%nat /\ keeps s s' /\ P s'.

Lemma has_deeper s k k' h : has s k h -> (k <= k')%nat -> has s k' h.
Proof.
  intros H Hk. apply (spans_trans _ _ _ H).
  intros f [Hcap|(j & Hj & Hlevel & E)]; apply spans_base.
  - left. lia.
  - right. exists j. repeat split; auto; lia.
Qed.

Lemma builds_done s n (P : site -> Prop) : P s -> builds s n P.
Proof. intros H. exists s. repeat split; auto; [lia | easy]. Qed.

Lemma builds_then s n P total Q :
  builds s n P -> (n <= total)%nat -> (forall s', keeps s s' -> P s' -> builds s' (total - n) Q) ->
  builds s total Q.
Proof.
  intros (s1 & ? & ? & ? & Hkeeps1 & HP) Hn Hthen.
  destruct (Hthen s1 Hkeeps1 HP) as (s2 & ? & ? & ? & Hkeeps2 & HQ).
  exists s2. repeat split; auto; try lia. intros k h Hh. auto.
Qed.

Lemma builds_more s n n' P : builds s n P -> (n <= n')%nat -> builds s n' P.
Proof.
  intros H Hn.
  apply (builds_then _ _ _ _ _ H Hn). intros.
  now apply builds_done.
Qed.

(** * Adding one node *)

Lemma has_form s k h :
  (k <= cap s)%nat -> has s k h -> exists b es, forall a, let n := Build_node a b es in
  (forall i, In i (parents n) -> i < count (built s) /\ level (built s) i <= k)%nat /\
  forall x, argument n (value (built s) x) = h x.
Proof.
  intros Hk. unfold argument, parents. simpl.
  induction 1 as [h [Hcap|(j & Hj & Hlevel & E)]|c|c f g h _ (bf & ef & Hf) _ (bg & eg & Hg) E];
    [lia | | |].
  - exists 0, [(j, 1)].
    split; [now intros i [<-|[]] | intros; simpl; rewrite E; ring].
  - exists c, []. split; [easy | intros; simpl; ring].
  - exists (c * bf + bg), (map (fun e => (fst e, c * snd e)) ef ++ eg).
    intros a.
    destruct (Hf a) as [Pf Ef], (Hg a) as [Pg Eg]. split.
    + rewrite map_app, map_map. intros i [?|?]%in_app_or; auto.
    + intros x.
      rewrite E, <- Ef, <- Eg, sum_over_app, sum_over_map, Rmult_plus_distr_l, <- sum_over_scale.
      simpl.
      erewrite sum_over_ext by (intros; apply Rmult_assoc).
      ring.
Qed.

Lemma add_node s a k h :
  let cost := Nat.b2n (is_active (Build_node a 0 [])) in
  a = Identity \/ Relu = a -> (k + cost <= cap s)%nat -> has s k h ->
  builds s cost (fun s' => ready s' (k + cost) (fun x => activate a (h x))).
Proof.
  intros cost Ha Hcap (b & es & Hform)%has_form; [|lia].
  destruct (Hform a) as [Hparents Eargument].
  destruct s as [g D Hg Hdepth].
  cbn [built cap] in *.
  set (n := Build_node a b es) in *.
  set (g' := Build_graph (inputs g) (nodes g ++ [n]) []).
  assert (Ecount : count g' = S (count g)) by (unfold count; simpl; rewrite app_length; simpl; lia).
  assert (Enumbers : numbers g' = numbers g ++ [count g]).
  { unfold numbers. simpl. now rewrite app_length, seq_app. }
  assert (Eold : forall j, In j (numbers g) -> node_at g' j = node_at g j).
  { intros j Hj%in_seq. apply app_nth1. simpl. lia. }
  assert (Enew : node_at g' (count g) = n).
  { unfold node_at, count. simpl.
    replace (_ - _)%nat with (length (nodes g)) by lia.
    apply nth_middle. }
  assert (Hlast : In (count g) (numbers g')) by (rewrite Enumbers; auto with datatypes).
  assert (Hg' : is_graph (eq Relu) g').
  { split; [easy|]. rewrite Enumbers.
    intros j [Hj|[<-|[]]]%in_app_or.
    - rewrite Eold by easy. now apply Hg.
    - rewrite Enew. split; [apply Hparents | easy]. }
  pose proof (fun j => prefix_agrees g g' [n] j Hg Hg' eq_refl eq_refl) as Hsame.
  assert (Hlevel : (level g' (count g) <= k + cost)%nat).
  { rewrite (level_node Hg' _ Hlast), Enew.
    apply Nat.add_le_mono_r, list_max_map_le.
    intros i [Hi ?]%Hparents.
    now destruct (Hsame i Hi) as [-> _]. }
  assert (Hdepth' : (depth g' <= D)%nat).
  { apply list_max_map_le. rewrite Enumbers.
    intros j [[_ Hj]%in_numbers|[<-|[]]]%in_app_or; [|lia].
    destruct (Hsame j Hj) as [-> _].
    apply level_le_depth in Hj. lia. }
  exists (Build_site g' D Hg' Hdepth').
  cbn [built cap]. split; [easy|].
  split; [easy|]. split; [|split].
  - unfold size, actives.
    rewrite Enumbers, filter_app, app_length.
    apply Nat.add_le_mono.
    + erewrite filter_ext_in; [apply le_n|].
      intros j Hj. simpl. now rewrite Eold.
    + cbn [filter]. rewrite Enew. now destruct a.
  - intros l f Hf. apply (spans_trans _ _ _ Hf).
    intros u [?|(j & Hj & Hl & E)]; apply spans_base; [now left|].
    right. exists j. cbn [built] in *.
    destruct (Hsame j Hj) as [-> Evalue].
    repeat split; [lia | easy | intros; now rewrite Evalue].
  - right. exists (count g). cbn [built].
    repeat split; [lia | easy |]. intros x.
    rewrite (value_node Hg' _ _ Hlast), Enew, <- Eargument.
    simpl. f_equal.
    apply argument_ext. intros i [Hi _]%Hparents. now apply Hsame.
Qed.

Lemma build_relu s k h : has s k h -> builds s 1 (fun s' => has s' (k + 1) (fun x => relu (h x))).
Proof.
  intros Hh.
  destruct (Nat.le_gt_cases (k + 1) (cap s)) as [Hroom|Hfull].
  - apply (builds_then _ _ _ _ _ (add_node s Relu k h (or_intror eq_refl) Hroom Hh)); [easy|].
    intros. now apply builds_done, spans_base.
  - apply builds_done, spans_base. now left.
Qed.

(** * From the inputs to a finished network *)

Theorem finish d n k (h : point -> R) :
  (forall s, (forall i, (i < d)%nat -> has s 0 (fun x => x i)) ->
    builds s n (fun s' => has s' k h)) ->
  exists g, relu_network d n k g /\ forall x, output g x = h x.
Proof.
  intros Hbuild.
  assert (Hempty : is_graph (eq Relu) (Build_graph d [] [])) by easy.
  destruct (Hbuild (Build_site _ k Hempty (Nat.le_0_l k))) as (s & Ecap & Einputs & Hsize & _ & Hh).
  { intros i Hi. apply spans_base. right.
    exists i. cbn [built].
    rewrite level_input by easy.
    repeat split; [unfold count; simpl; lia | easy | intros; now apply value_input]. }
  simpl in Ecap, Einputs.
  change (size (built _) + n)%nat with n in Hsize.
  (* An identity node gathers the affine combination, and becomes the output. *)
  apply (add_node s Identity) in Hh as (s' & Ecap' & Einputs' & Hsize' & _ & Hready);
    [|auto | simpl; lia].
  simpl Nat.b2n in *.
  destruct Hready as [?|(j & Hj & _ & E)]; [lia|].
  destruct s' as [g D Hg Hdepth]. cbn [built cap] in *.
  set (g' := Build_graph (inputs g) (nodes g) [j]).
  assert (Hg' : is_graph (eq Relu) g') by (split; [now intros o [<-|[]] | apply Hg]).
  pose proof (fun j => prefix_agrees g g' [] j Hg Hg' eq_refl (eq_sym (app_nil_r _))) as Hsame.
  exists g'. split; [split; [easy|]; repeat split|].
  - simpl. lia.
  - change (size g') with (size g). lia.
  - apply list_max_map_le.
    intros i [_ Hi]%in_numbers.
    destruct (Hsame i Hi) as [-> _].
    pose proof (level_le_depth g i Hi). lia.
  - intros x. rewrite <- (E x : _ = h x). now apply Hsame.
Qed.

(** * Tactics *)

Ltac available := affine; try solve [eapply has_deeper; [eassumption | lia]].

(** Build one part, with a lemma about [builds]. Then the old site's values are the new one's. *)
Tactic Notation "build" uconstr(part) "as" ident(s') ident(Hkeeps) simple_intropattern(Hnew) :=
  lazymatch goal with
  | |- builds ?s _ _ =>
      eapply builds_then;
      [ apply part; available
      | try lia
      | intros s' Hkeeps Hnew; cbv beta in *;
        repeat match goal with H : has s _ _ |- _ => apply Hkeeps in H end ]
  end.

Tactic Notation "build" uconstr(part) :=
  let s' := fresh "s" in let Hkeeps := fresh "Hkeeps" in build part as s' Hkeeps ?.

Ltac built := apply builds_done; available.

(** * Repeating a step *)

Lemma build_each {A} (l : list A) (cost : A -> nat) k (f : A -> point -> R) s :
  (forall a s', In a l -> keeps s s' -> builds s' (cost a) (fun s'' => has s'' k (f a))) ->
  builds s (list_sum (map cost l)) (fun s' => forall a, In a l -> has s' k (f a)).
Proof.
  induction l as [|a l IH]; intros Hstep; [now apply builds_done|].
  simpl.
  eapply builds_then; [apply IH; auto with datatypes | lia |].
  intros s1 Hkeeps1 Hothers.
  eapply builds_then; [apply (Hstep a); auto with datatypes | lia |].
  intros s2 Hkeeps2 Ha.
  apply builds_done. intros b [<-|Hb]; auto.
Qed.

Lemma build_family n cost k (f : nat -> point -> R) s :
  (forall i s', (i < n)%nat -> keeps s s' -> builds s' cost (fun s'' => has s'' k (f i))) ->
  builds s (n * cost) (fun s' => forall i, (i < n)%nat -> has s' k (f i)).
Proof.
  intros Hstep.
  eapply builds_then; [apply (build_each (seq 0 n) (fun _ => cost) k f) | |].
  - intros i s' Hi%in_seq. apply Hstep. lia.
  - rewrite <- (seq_length n 0) at 2. now apply list_sum_map_le.
  - intros s' _ H. apply builds_done. intros.
    apply H, in_seq. lia.
Qed.

(** A copy of a given network with one input. *)
Lemma build_copy s n k g u :
  relu_network 1 n k g -> has s 0 u -> builds s n (fun s' => has s' k (fun x => output1 g (u x))).
Proof.
  intros (Hg & Einputs & Houtputs & Hsize & Hdepth) Hu.
  assert (Hprefix : forall i, (i <= length (nodes g))%nat ->
            builds s (length (filter (fun j => is_active (node_at g j)) (seq (inputs g) i)))
              (fun s' => forall j, (j < inputs g + i)%nat ->
                has s' (level g j) (fun x => value g (fun _ => u x) j))).
  { induction i; intros Hi.
    { apply builds_done. intros j Hj. rewrite level_input by lia.
      apply (spans_ext _ _ _ Hu). intros. apply value_input. lia. }
    rewrite seq_S, filter_app, app_length.
    set (j := (inputs g + i)%nat).
    assert (Hj : In j (numbers g)) by (apply in_seq; lia).
    eapply builds_then; [apply IHi; lia | lia |].
    intros s1 _ Hbefore.
    rewrite Nat.add_comm, Nat.add_sub.
    assert (Hargument : has s1 (list_max (map (level g) (parents (node_at g j))))
                          (fun x => argument (node_at g j) (value g (fun _ => u x)))).
    { unfold argument at 1. affine.
      apply spans_sum_over.
      intros e He%(in_map fst). affine.
      eapply has_deeper;
        [apply Hbefore, (parent_before Hg j _ Hj He) | now apply list_max_map_ge]. }
    assert (Hnode : builds s1 (length (filter (fun j => is_active (node_at g j)) [j]))
                      (fun s' => has s' (level g j) (fun x => value g (fun _ => u x) j))).
    { rewrite (level_node Hg j Hj).
      pose proof (fun x => value_node Hg x j Hj) as E.
      cbn [filter].
      destruct (node_cases Hg j Hj) as [[-> Ekind]|[-> Ekind]].
      - apply builds_done. rewrite Nat.add_0_r.
        apply (spans_ext _ _ _ Hargument). intros.
        now rewrite E, Ekind.
      - apply (builds_then _ _ _ _ _ (build_relu _ _ _ Hargument)); [easy|].
        intros s2 _ Hrelu.
        apply builds_done, (spans_ext _ _ _ Hrelu).
        intros. now rewrite E, <- Ekind. }
    apply (builds_then _ _ _ _ _ Hnode); [easy|].
    intros s2 Hkeeps Hnew. apply builds_done.
    intros j' Hj'.
    destruct (Nat.eq_dec j' j) as [->|]; [easy | apply Hkeeps, Hbefore; lia]. }
  apply (builds_then _ _ _ _ _ (Hprefix _ (le_n _)) Hsize).
  intros s' _ Hall. apply builds_done.
  pose proof (first_output_exists Hg Houtputs) as Hout.
  apply (has_deeper _ _ _ _ (Hall _ Hout)).
  apply level_le_depth in Hout. lia.
Qed.
