(** common-denominator: a rational network is one quotient of polynomials, of bounded degree. *)

From Exactnet Require Export Basics.Multivariate Networks.Graphs.

Section Denominators.
  Variables (d : nat) (X : point -> Prop).

  Definition denominator (D : nat) (q : point -> R) :=
    is_polynomial d D q /\ forall x, X x -> 0 < q x.

  (** On X, v is a polynomial of degree at most D over q. *)
  Definition over (D : nat) (q v : point -> R) :=
    exists p, is_polynomial d D p /\ forall x, X x -> p x = v x * q x.

  Lemma denominator_one D : denominator D (fun _ => 1).
  Proof. split; [apply polynomial_const | intros; lra]. Qed.

  Lemma denominator_mult D E q c : denominator D q -> denominator E c ->
    denominator (D + E) (fun x => q x * c x).
  Proof.
    intros [Hq Hqpos] [Hc Hcpos].
    split; [now apply polynomial_mult|].
    intros. apply Rmult_lt_0_compat; auto.
  Qed.

  Lemma over_ext D q v v' : over D q v -> (forall x, v' x = v x) -> over D q v'.
  Proof.
    intros (p & Hp & E) H. exists p.
    split; [easy|]. intros. rewrite H. auto.
  Qed.

  Lemma over_widen_right D E q c v : over D q v -> denominator E c ->
    over (D + E) (fun x => q x * c x) v.
  Proof.
    intros (p & Hp & Ep) [Hc _].
    exists (fun x => p x * c x).
    split; [now apply polynomial_mult|].
    intros. rewrite Ep by easy. ring.
  Qed.

  Lemma over_widen_left D E q c v : over D q v -> denominator E c ->
    over (E + D) (fun x => c x * q x) v.
  Proof.
    intros (p & Hp & Ep) [Hc _].
    exists (fun x => c x * p x).
    split; [now apply polynomial_mult|].
    intros. rewrite Ep by easy. ring.
  Qed.

  Lemma over_argument D q n (values : point -> nat -> R) :
    denominator D q -> (forall i, In i (parents n) -> over D q (fun x => values x i)) ->
    over D q (fun x => argument n (values x)).
  Proof.
    intros [Hq _]. unfold argument, parents.
    induction (edges n) as [|[i w] rest IH]; simpl; intros H.
    - exists (fun x => bias n * q x).
      split; [now apply polynomial_scale | intros; ring].
    - destruct IH as (p & Hp & E); [auto|].
      destruct (H i) as (p' & Hp' & E'); [auto|].
      exists (fun x => p x + w * p' x).
      split; [now apply polynomial_plus, polynomial_scale|].
      intros. rewrite E, E' by easy. ring.
  Qed.

  (** A polynomial of degree r in z/q is a polynomial over q^r. *)
  Lemma over_horner D q z : is_polynomial d D q -> over D q z ->
    forall r c, (length c <= S r)%nat -> over (r * D) (fun x => q x ^ r) (fun x => horner c (z x)).
  Proof.
    intros Hq (top & Htop & Etop) r c. revert r.
    induction c as [|c0 c IH]; intros r Hlength.
    { exists (fun _ => 0).
      split; [apply polynomial_const | intros; simpl; ring]. }
    destruct r as [|r].
    { destruct c; [|simpl in Hlength; lia]. exists (fun _ => c0).
      split; [apply polynomial_const | intros; simpl; ring]. }
    destruct (IH r) as (p & Hp & E); [simpl in Hlength; lia|].
    exists (fun x => c0 * q x ^ S r + top x * p x). split.
    - apply polynomial_plus;
        [now apply polynomial_scale, polynomial_pow | now apply polynomial_mult].
    - intros. rewrite Etop, E by easy. simpl. ring.
  Qed.

  Lemma over_activation D q z a b :
    denominator D q -> over D q z -> (forall x, X x -> 0 < horner b (z x)) ->
    let E := (activation_degree (Rational a b) * D)%nat in
    exists B, denominator E B /\ over E B (fun x => activate (Rational a b) (z x)).
  Proof.
    intros [Hq Hqpos] Hz Hpos.
    set (r := activation_degree (Rational a b)).
    destruct (over_horner D q z Hq Hz r a) as (A & HA & EA); [simpl in r; lia|].
    destruct (over_horner D q z Hq Hz r b) as (B & HB & EB); [simpl in r; lia|].
    exists B. split.
    - split; [easy|]. intros. rewrite EB by easy.
      apply Rmult_lt_0_compat; auto using pow_lt.
    - exists A. split; [easy|]. intros x Hx.
      specialize (Hpos x Hx).
      rewrite EA, EB by easy. simpl. field. lra.
  Qed.
End Denominators.

Section Collapse.
  Variables (g : graph) (X : point -> Prop).
  Hypothesis Hg : is_graph (fun a => exists p q, a = Rational p q) g.
  Hypothesis positive : forall j p q x, In j (numbers g) -> kind (node_at g j) = Rational p q ->
    X x ->
    0 < horner q (argument (node_at g j) (value g x)).
  Notation denominator := (denominator (inputs g) X).
  Notation node_over D q j := (over (inputs g) X D q (fun x => value g x j)).

  (** Value v is an output, or is read after the activations of layer i. *)
  Definition needed (i v : nat) :=
    In v (outputs g) \/ exists j, In j (numbers g) /\ In v (parents (node_at g j)) /\
                                  (i < level g j + Nat.b2n (negb (is_active (node_at g j))))%nat.

  Definition live (i v : nat) := level g v = i \/ (level g v < i)%nat /\ needed i v.

  Definition collapsed (i D : nat) :=
    exists q, denominator D q /\ forall v, (v < count g)%nat -> live i v -> node_over D q v.

  Lemma needed_skips i v : (level g v < i)%nat -> needed i v -> skipped g i = true.
  Proof.
    intros Hlevel%Nat.ltb_lt Hneeded. apply Bool.orb_true_iff.
    destruct Hneeded as [Hout|(j & Hj & Hv & Hlater%Nat.ltb_lt)]; [left | right];
      apply existsb_exists.
    - now exists v.
    - exists j. split; [easy|]. rewrite Hlater.
      apply existsb_exists. now exists v.
  Qed.

  Lemma parent_live i j v :
    In j (numbers g) -> In v (parents (node_at g j)) ->
    level g j = (i + Nat.b2n (is_active (node_at g j)))%nat -> live i v.
  Proof.
    intros Hj Hv Elevel. pose proof (level_parent Hg j v Hj Hv).
    destruct (Nat.eq_dec (level g v) i); [now left | right].
    split; [lia|]. right. exists j.
    repeat split; auto.
    destruct (is_active (node_at g j)); simpl in *; lia.
  Qed.

  Lemma carried_was_live i v : (level g v < S i)%nat -> needed (S i) v -> live i v.
  Proof.
    intros Hlevel Hneeded.
    destruct (Nat.eq_dec (level g v) i); [now left | right].
    split; [lia|].
    destruct Hneeded as [|(j & Hj & Hv & Hlater)]; [now left | right].
    exists j. repeat split; auto; lia.
  Qed.

  (** The identity nodes of a layer come for free. *)
  Lemma add_identities i D q :
    denominator D q ->
    (forall v, (v < inputs g)%nat -> i = O -> node_over D q v) ->
    (forall v, In v (layer g i) -> node_over D q v) ->
    (forall v, (v < count g)%nat -> (level g v < i)%nat -> needed i v -> node_over D q v) ->
    collapsed i D.
  Proof.
    intros Hq Hinputs Hlayer Hcarried. exists q.
    split; [easy|].
    refine (graph_induction Hg _ _ _).
    - intros v Hv [E|[]];
        [rewrite level_input in E; auto | apply Hcarried; auto; unfold count; lia].
    - intros j Hj IH [E|[]]; [|apply Hcarried; auto; now apply in_numbers].
      destruct (node_cases Hg j Hj) as [[Hidle Ekind]|[Hactive _]]; [|now apply Hlayer, in_layer].
      eapply over_ext; [|intros; rewrite (value_node Hg), Ekind by easy; reflexivity].
      apply over_argument; [easy|]. intros v Hv. apply IH; [easy|].
      apply (parent_live i j); auto. rewrite Hidle. simpl. lia.
  Qed.

  (** Multiply together the denominators of some nodes of the next layer. *)
  Lemma layer_denominator i D l :
    collapsed i D -> incl l (layer g (S i)) ->
    let E := (list_sum (map (fun j => activation_degree (kind (node_at g j))) l) * D)%nat in
    exists C, denominator E C /\ forall j, In j l -> node_over E C j.
  Proof.
    intros (q & Hq & Hlive). induction l as [|j l IH].
    { exists (fun _ => 1). split; [apply denominator_one | easy]. }
    intros [(Hj & Hactive & Hlevel)%in_layer (C & HC & Hothers)%IH]%incl_cons_inv.
    destruct (node_cases Hg j Hj) as [[E _]|[_ (a & b & Ekind)]]; [congruence|].
    destruct (over_activation (inputs g) X D q (fun x => argument (node_at g j) (value g x)) a b)
      as (B & HB & Hover); eauto.
    { apply over_argument; [easy|]. intros v Hv.
      pose proof (parent_before Hg j v Hj Hv).
      apply Hlive; [lia|].
      apply (parent_live i j); auto.
      rewrite Hactive. simpl. lia. }
    cbn [map list_sum fold_right].
    rewrite Nat.mul_add_distr_r, Ekind.
    exists (fun x => B x * C x).
    split; [now apply denominator_mult|].
    intros j' [<-|Hj'].
    - apply over_widen_right; [|easy].
      apply (over_ext _ _ _ _ _ _ Hover).
      intros. now rewrite (value_node Hg), Ekind.
    - apply over_widen_left; auto.
  Qed.

  Lemma all_collapsed i : collapsed i (degree_up_to g i).
  Proof.
    induction i.
    { apply (add_identities _ _ _ (denominator_one _ _ _)); [| | lia].
      - intros v Hv _. exists (fun x => x v).
        split; [now apply polynomial_variable|].
        intros. rewrite value_input by easy. ring.
      - intros v (Hv & Hactive%(level_active Hg v Hv) & E)%in_layer.
        lia. }
    destruct (layer_denominator i _ _ IHi (incl_refl _)) as (C & HC & Hlayer), IHi
      as (q & Hq & Hlive).
    cbn [degree_up_to]. unfold layer_factor.
    destruct (skipped g (S i)) eqn:Eskipped; simpl Nat.b2n.
    - (* Earlier values are still needed, so the old denominator stays as a factor. *)
      rewrite Nat.mul_add_distr_r, Nat.mul_1_l.
      apply (add_identities _ _ _ (denominator_mult _ _ _ _ _ _ HC Hq)); [easy | |].
      + intros. apply over_widen_right; auto.
      + intros. apply over_widen_left; auto using carried_was_live.
    - rewrite Nat.add_0_r.
      apply (add_identities _ _ _ HC); [easy | easy |].
      intros v _ Hlevel Hskips%(needed_skips _ _ Hlevel).
      congruence.
  Qed.
End Collapse.

Theorem common_denominator_holds : common_denominator.
Proof.
  intros g X Hg Hpositive.
  destruct (all_collapsed g X Hg Hpositive (depth g)) as (Q & [(q & Hq & Eq) Hpos] & Hlive).
  exists q. split; [easy|].
  split; [intros; rewrite <- Eq; auto|].
  intros o Ho.
  pose proof (proj1 Hg o Ho) as Hcount.
  pose proof (level_le_depth g o Hcount).
  destruct (Hlive o Hcount) as (P & (p & Hp & Ep) & E).
  { destruct (Nat.eq_dec (level g o) (depth g)); [now left | right].
    split; [lia | now left]. }
  exists p. split; [easy|]. intros x Hx. specialize (Hpos x Hx).
  rewrite <- Ep, <- Eq, E by easy. field. lra.
Qed.
