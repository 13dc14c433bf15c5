(** Lemma 1.3 and Theorem 1.1, part 2: from a ReLU network to a rational one, and to one
    quotient. *)

From Coq Require Import FunctionalExtensionality ZifyNat.
From Exactnet Require Import Cited.CommonDenominator Rational.Newman.

(** * A rational ReLU that maps [-1,1] into itself *)

Definition rational_relu (r : nat) (x : R) : R :=
  x * newman_N r x / (newman_N r x + newman_N r (- x)).

Definition stands_in (eta : R) (h : R -> R) :=
  forall z, -1 <= z <= 1 -> -1 <= h z <= 1 /\ Rabs (h z - relu z) <= eta.

Lemma rational_relu_stands_in half :
  let r := (2 * half + 1)%nat in (3 <= r)%nat -> stands_in (3 / 4 * decay r) (rational_relu r).
Proof.
  intros r Hr z Hz.
  assert (Hr1 : (1 <= r)%nat) by lia.
  pose proof (decay_range r).
  destruct (error_formula r Hr1 z) as [Hpos Eerror].
  replace (rational_relu r z) with ((z + newman_A r z) / 2)
    by (unfold rational_relu, newman_A; field; lra).
  pose proof (proj2 (rational_newman_holds r Hr1) Hr z Hz) as Hclose.
  split; [split|]; [clear Eerror; by_cases | | clear Eerror; by_cases].
  destruct (Rle_dec (ratio r) z) as [Hlarge|Hsmall].
  - (* Past the first node, P has an even number of negative factors, so A is below z. *)
    destruct (P_between r Hr1 0 z) as [[HP _] _]; [lia | simpl; lra |].
    replace (r - 1 - 0)%nat with (2 * half)%nat in HP by lia.
    rewrite pow_1_even in HP.
    pose proof (ratio_range r Hr1).
    rewrite Rabs_pos_eq in Eerror by lra.
    assert (0 <= newman_e r z) by (apply div_nonneg; nra). lra.
  - (* Before it there is room for the error: with s = sqrt r, a_1 <= s/(s+1) and u <= 1/(s+1). *)
    enough (ratio r + decay r <= 1) by (pose proof (ratio_range r Hr1); clear Eerror; by_cases).
    pose proof (sqrt_ge_1 r Hr1).
    unfold ratio, decay.
    set (s := sqrt (INR r)) in *.
    assert (0 < / s) by (apply Rinv_0_lt_compat; lra).
    eapply Rle_trans; [apply Rplus_le_compat; apply exp_le_inverse; lra|].
    right. field. lra.
Qed.

Lemma degree_allowed_enough l eps :
  0 < eps -> (3 <= degree_allowed l eps)%nat /\
    INR l * (3 / 4 * decay (degree_allowed l eps)) <= eps.
Proof.
  intros Heps.
  set (needed := Rmax (3 * INR l / (4 * eps)) 1).
  set (r := degree_allowed l eps).
  assert (3 <= r /\ round_up (ln needed ^ 2) <= r)%nat as [H3 Hr%round_up_le].
  { unfold r, degree_allowed. fold needed. lia. }
  split; [easy|]. assert (Hone : 1 <= needed) by apply Rmax_r.
  apply sqrt_le_1_alt in Hr.
  rewrite sqrt_pow2 in Hr by now apply ln_nonneg.
  apply exp_le in Hr. rewrite exp_ln in Hr by lra.
  apply (Rle_trans _ _ _ (Rmax_l _ _)), Rle_div_l in Hr; [|lra].
  unfold decay.
  rewrite exp_Ropp, <- Rmult_assoc.
  apply div_le; [apply exp_pos | lra].
Qed.

(** * Swapping the activation keeps the shape of a graph *)

Section Swap.
  Variables (p q : list R) (g : graph).
  Let g' := with_activation (Rational p q) g.

  Lemma swap_node j :
    node_at g' j = let n :=
      node_at g j in if is_active n then Build_node (Rational p q) (bias n) (edges n) else n.
  Proof.
    apply (map_nth (fun n => if is_active n then Build_node (Rational p q) (bias n) (edges n)
      else n)
                   (nodes g) (Build_node Identity 0 [])).
  Qed.

  Lemma swap_active j : is_active (node_at g' j) = is_active (node_at g j).
  Proof.
    rewrite swap_node. simpl.
    now destruct (is_active (node_at g j)) eqn:E.
  Qed.

  Lemma swap_parents j : parents (node_at g' j) = parents (node_at g j).
  Proof.
    rewrite swap_node. simpl.
    now destruct (is_active (node_at g j)).
  Qed.

  Lemma swap_argument j v : argument (node_at g' j) v = argument (node_at g j) v.
  Proof.
    rewrite swap_node. simpl.
    now destruct (is_active (node_at g j)).
  Qed.

  Lemma swap_kind j : kind (node_at g' j) = if is_active (node_at g j) then Rational p q
    else Identity.
  Proof.
    rewrite swap_node. unfold is_active. simpl.
    now destruct (kind (node_at g j)) eqn:E.
  Qed.

  Lemma swap_numbers : numbers g' = numbers g.
  Proof. unfold numbers. simpl. now rewrite map_length. Qed.

  Lemma swap_level : level g' = level g.
  Proof.
    extensionality j. unfold level.
    generalize (S j) as fuel. intros fuel.
    revert j.
    induction fuel; intros j; [easy|]. cbn [along].
    now rewrite swap_active, swap_parents, (map_ext _ _ IHfuel).
  Qed.

  Lemma swap_layer i : layer g' i = layer g i.
  Proof.
    unfold layer, actives.
    now rewrite swap_level, swap_numbers, (filter_ext _ _ swap_active).
  Qed.

  Lemma swap_skipped i : skipped g' i = skipped g i.
  Proof.
    unfold skipped.
    rewrite swap_level, swap_numbers.
    do 2 f_equal.
    extensionality j. now rewrite swap_active, swap_parents.
  Qed.

  Lemma swap_is_graph : is_graph (eq Relu) g -> is_graph (fun a => exists p q, a = Rational p q) g'.
  Proof.
    intros [Houtputs Hnodes].
    split; [unfold count; simpl; now rewrite map_length|].
    intros j.
    rewrite swap_numbers, swap_parents, swap_kind.
    intros Hj. split; [now apply Hnodes|].
    destruct (is_active (node_at g j)); eauto.
  Qed.

  (** * The error grows by eta at each level *)

  Lemma small_argument n v w e :
    sum_over (edges n) (fun e => Rabs (snd e)) + Rabs (bias n) <= 1 -> 0 <= e ->
    (forall i, In i (parents n) -> -1 <= v i <= 1 /\ Rabs (v i - w i) <= e) ->
    -1 <= argument n v <= 1 /\ Rabs (argument n v - argument n w) <= e.
  Proof.
    intros Hsmall He H. unfold argument.
    assert (Hclose : forall u c, (forall i, In i (parents n) -> Rabs (v i - u i) <= c) ->
              Rabs (sum_over (edges n) (fun e => snd e * v (fst e)) - sum_over (edges n)
                (fun e => snd e * u (fst e)))
              <= c * sum_over (edges n) (fun e => Rabs (snd e))).
    { intros u c Hu. rewrite <- sum_over_scale. eapply Rle_trans.
      - apply (sum_over_close _ snd _ _ (fun _ => c)).
        intros. now apply Hu, in_map.
      - apply sum_over_le. intros. lra. }
    split.
    - specialize (Hclose (fun _ => 0) 1). cbv beta in Hclose.
      rewrite (sum_over_ext _ (fun e => snd e * 0) (fun _ => 0)), sum_over_const in Hclose
        by (intros; ring).
      lapply Hclose; clear Hclose; [clear H; intros; by_cases|].
      intros i [Hi _]%H. apply Rabs_le_between. lra.
    - specialize (Hclose w e (fun i Hi => proj2 (H i Hi))).
      pose proof (Rabs_pos (bias n)).
      apply Rabs_le_between in Hclose. apply Rabs_le_between. nra.
  Qed.

  Lemma swap_error eta x :
    is_graph (eq Relu) g -> small_weights g -> 0 <= eta ->
      stands_in eta (activate (Rational p q)) ->
    in_cube (inputs g) (-1) 1 x -> forall j, (j < count g)%nat ->
    -1 <= value g' x j <= 1 /\ Rabs (value g' x j - value g x j) <= INR (level g j) * eta.
  Proof.
    intros Hg Hsmall Heta Hstands Hx. apply (graph_induction Hg).
    { intros j Hj.
      rewrite !value_input, level_input by easy.
      split; [now apply Hx | simpl; by_cases]. }
    intros j Hj IH.
    rewrite (value_node (swap_is_graph Hg)) by now rewrite swap_numbers.
    rewrite (value_node Hg x j), (level_node Hg j), swap_kind, swap_argument, plus_INR by easy.
    set (below := list_max _). pose proof (pos_INR below).
    destruct (small_argument (node_at g j) (value g' x) (value g x) (INR below * eta))
      as [Hrange Hclose].
    { now apply Hsmall, node_at_in. }
    { nra. }
    { intros i Hi. destruct (IH i Hi). split; [easy|].
      apply (list_max_map_ge (level g)), le_INR in Hi.
      fold below in Hi. nra. }
    destruct (node_cases Hg j Hj) as [[-> ->]|[-> <-]]; [simpl; split; [easy | lra]|].
    destruct (Hstands _ Hrange) as [Hstays Hswap]. split; [easy|].
    apply (Rle_trans _ _ _ (relu_contracts _ _)), Rabs_le_between in Hclose.
    apply Rabs_le_between in Hswap.
    apply Rabs_le_between. simpl in *. lra.
  Qed.

  (** * The degree of the collapsed network *)

  Lemma swap_degree r :
    (activation_degree (Rational p q) <= r)%nat -> is_graph (eq Relu) g -> (1 <= depth g)%nat ->
    (degree_bound g' <= quotient_degree g r)%nat.
  Proof.
    intros Hr Hg Hdepth.
    unfold degree_bound, quotient_degree.
    set (s := Nat.b2n _).
    replace (depth g') with (depth g) by (unfold depth; now rewrite swap_level, swap_numbers).
    assert (Hfactor : forall i, (1 <= i <= depth g)%nat ->
      (layer_factor g' i <= r * length (layer g i) + s)%nat).
    { intros i Hi. unfold layer_factor.
      rewrite swap_layer, swap_skipped.
      apply Nat.add_le_mono.
      - rewrite Nat.mul_comm. apply list_sum_map_le.
        intros j (_ & Hactive & _)%in_layer.
        now rewrite swap_kind, Hactive.
      - destruct (skipped g i) eqn:E; [|apply Nat.le_0_l]. unfold s.
        rewrite (proj2 (existsb_exists _ _)); [easy|].
        exists i.
        split; [apply in_seq; lia | easy]. }
    assert (Hearlier : forall i, (i <= depth g)%nat ->
      (degree_up_to g' i <= (r * width g + s) ^ i)%nat).
    { induction i; intros Hi; [easy|].
      cbn [degree_up_to Nat.pow].
      apply Nat.mul_le_mono; [|auto with arith].
      eapply Nat.le_trans; [apply Hfactor; lia|].
      apply Nat.add_le_mono_r, Nat.mul_le_mono_l, (layer_le_width Hg). }
    clearbody s.
    destruct (depth g) as [|k]; [lia|].
    cbn [degree_up_to].
    replace (S k - 1)%nat with k by lia.
    rewrite Nat.mul_comm.
    apply Nat.mul_le_mono; auto with arith.
  Qed.
End Swap.

Theorem rational_lemma_1_3_holds : rational_lemma_1_3.
Proof.
  intros l eps Heps.
  destruct (degree_allowed_enough l eps Heps) as [H3 Henough].
  pose proof (rational_relu_stands_in _ H3) as Hstands.
  fold (degree_allowed l eps) in Hstands.
  set (r := degree_allowed l eps) in *. clearbody r.
  assert (Hr : (1 <= r)%nat) by lia. pose proof (decay_range r).
  destruct (poly_cons _ 0 _ (N_combination r 1 0 Hr)) as (p & Hp & Ep).
  destruct (N_combination r 1 1 Hr) as (q & Hq & Eq).
  exists p, q. split; [simpl; lia|]. split.
  { intros z. rewrite <- Eq.
    destruct (error_formula r Hr z). lra. }
  intros g Hg Hsmall Hdepth o x Ho%(proj1 Hg) Hx.
  eapply Rle_trans; [apply (swap_error p q g (3 / 4 * decay r)); auto; [lra|]|].
  - intros z Hz.
    replace (activate _ z) with (rational_relu r z); [auto|].
    simpl. rewrite <- Ep, <- Eq.
    unfold rational_relu. f_equal; ring.
  - apply level_le_depth in Ho.
    assert (INR (level g o) <= INR l) by (apply le_INR; lia).
    nra.
Qed.

Theorem rational_theorem_1_1_part_2_holds : rational_theorem_1_1_part_2.
Proof.
  intros g o eps Heps Hg Hsmall Hdepth Ho D.
  destruct (rational_lemma_1_3_holds (depth g) eps Heps) as (a & b & Hdegree & Hpos & Hclose).
  apply (swap_degree a b g) in Hdegree; auto. fold D in Hdegree.
  destruct (common_denominator_holds _ (fun _ => True) (swap_is_graph a b g Hg))
    as (q & Hq & Hqpos & Houtputs).
  { intros j p q x _. rewrite swap_kind.
    destruct (is_active _); [|easy].
    now intros [= _ <-] _. }
  destruct (Houtputs o Ho) as (p & Hp & E).
  exists p, q. split; [|split].
  - intros t [? ?]%Hp. split; [lia | easy].
  - intros t [? ?]%Hq. split; [lia | easy].
  - intros x Hx. split; [auto|].
    rewrite <- E by easy. now apply Hclose.
Qed.
