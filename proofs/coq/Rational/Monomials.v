(** Lemma 3.4: a polynomial, from one product of factors or of powers for each monomial. *)

From Exactnet Require Export Rational.Products.

(** * The recipe *)

Definition times_powers (m : nat) (x : point) (factors : monomial) (start : R) : R :=
  fold_left (fun so_far f => multiply m so_far (power m (snd f) (x (fst f)))) factors start.

Definition monomial_gadget (m : nat) (factors : monomial) (x : point) : R :=
  match factors with [] => 1 | f :: rest => times_powers m x rest (power m (snd f) (x (fst f))) end.

(** One factor at a time is the same recipe, with every exponent written out. *)
Definition written_out (factors : monomial) : monomial :=
  flat_map (fun f => repeat (fst f, xH) (Pos.to_nat (snd f))) factors.

Definition polynomial_gadget (by_powers : bool) (low eps : R) (p : polynomial) (x : point) : R :=
  let m := levels (weight p / eps) in
  clip low 1 (sum_over p
    (fun t => fst t * monomial_gadget m (if by_powers then snd t else written_out (snd t)) x)).

(** * What it computes *)

Lemma written_out_facts factors :
  length (written_out factors) = degree factors /\ degree (written_out factors) = degree factors /\
  forall x, monomial_at (written_out factors) x = monomial_at factors x.
Proof.
  unfold degree.
  induction factors as [|f rest (Elength & Edegree & Evalue)]; [easy|].
  simpl.
  induction (Pos.to_nat (snd f)) as [|n (IHlength & IHdegree & IHvalue)]; simpl.
  - repeat split; auto. intros. rewrite Evalue. ring.
  - repeat split; [lia | lia |]. intros. rewrite IHvalue. ring.
Qed.

Lemma written_out_in factors f :
  In f (written_out factors) -> snd f = xH /\ exists f', In f' factors /\ fst f = fst f'.
Proof. intros (f' & Hf' & ->%repeat_spec)%in_flat_map. eauto. Qed.

Lemma times_powers_close m x factors : (forall f, In f factors -> 0 <= x (fst f) <= 1) ->
  forall n start target, product_of m n start target ->
  product_of m (n + INR (degree factors)) (times_powers m x factors start)
    (target * monomial_at factors x).
Proof.
  induction factors as [|f rest IH]; intros Hx n start target Hstart.
  - simpl. now rewrite Rplus_0_r, Rmult_1_r.
  - change (degree (f :: rest)) with (Pos.to_nat (snd f) + degree rest)%nat.
    simpl.
    rewrite plus_INR, <- Rplus_assoc, <- Rmult_assoc.
    apply IH; [auto with datatypes|].
    apply product_of_multiply, power_close; auto with datatypes.
Qed.

Lemma monomial_close m x factors :
  (forall f, In f factors -> 0 <= x (fst f) <= 1) ->
  Rabs (monomial_gadget m factors x - monomial_at factors x) <= INR (degree factors - 1) * / 4 ^ m.
Proof.
  destruct factors as [|f rest]; intros Hx; [simpl; by_cases|].
  change (degree (f :: rest)) with (Pos.to_nat (snd f) + degree rest)%nat.
  rewrite minus_INR, plus_INR by lia.
  apply times_powers_close, power_close; auto with datatypes.
Qed.

Lemma polynomial_close by_powers low eps d r p x :
  0 < eps -> of_degree d r p -> in_cube d 0 1 x -> low <= polynomial_at p x <= 1 ->
  low <= polynomial_gadget by_powers low eps p x <= 1 /\
  Rabs (polynomial_gadget by_powers low eps p x - polynomial_at p x) <= eps.
Proof.
  intros Heps Hp Hx Hrange. apply clip_within; [easy|].
  pose proof (levels_enough (weight p) eps Heps) as Henough.
  set (m := levels _) in *. clearbody m.
  eapply Rle_trans;
    [apply (sum_over_close p fst _ _ (fun t => INR (degree (snd t) - 1) * / 4 ^ m))|].
  - intros t [_ Hvariables]%Hp.
    destruct by_powers; [apply monomial_close; auto|].
    destruct (written_out_facts (snd t)) as (_ & <- & <-).
    apply monomial_close.
    intros f (_ & f' & Hf' & ->)%written_out_in. auto.
  - eapply Rle_trans; [|exact Henough].
    rewrite Rmult_comm. unfold weight.
    rewrite <- sum_over_scale.
    apply sum_over_le. intros. unfold monomial in *. lra.
Qed.

(** * Its nodes *)

Section Nodes.
  Variables d m : nat.

  Definition has_inputs (s : site) := forall i, (i < d)%nat -> has s 0 (fun x => x i).

  Lemma inputs_kept s s' : keeps s s' -> has_inputs s -> has_inputs s'.
  Proof. intros Hkeeps H i Hi. auto. Qed.

  (** The power f takes at most n nodes and k levels. *)
  Definition cheap (n k : nat) (f : nat * positive) :=
    (fst f < d /\ power_cost (2 * m + 1) (6 * m + 2) (snd f) <= n /\
      power_cost (m + 1) (m + 2) (snd f) <= k)%nat.

  Lemma build_factor s n k f :
    has_inputs s -> cheap n k f ->
      builds s n (fun s' => has s' k (fun x => power m (snd f) (x (fst f)))).
  Proof.
    intros Hinputs (Hi%Hinputs & Hn & Hk).
    build (build_power _ 0 m (snd f) (fun x => x (fst f))).
    built.
  Qed.

  Lemma build_times_powers n k factors : List.Forall (cheap n k) factors ->
    forall s l start, has_inputs s -> (k <= l)%nat -> has s l start ->
    builds s (length factors * (n + (6 * m + 2)))
      (fun s' => has s' (l + length factors * (m + 2))
        (fun x => times_powers m x factors (start x))).
  Proof.
    induction 1 as [|f rest Hf _ IH]; intros s l start Hinputs Hl Hstart; [simpl; built|].
    cbn [length].
    build (build_factor _ n k f) as s1 Hkeeps1 Hpower.
    build (build_multiply _ l m start (fun x => power m (snd f) (x (fst f))))
      as s2 Hkeeps2 Hproduct.
    eapply builds_then;
      [apply (IH s2 (l + m + 2)%nat) with (3 := Hproduct); [eauto using inputs_kept | lia] | lia |].
    intros s3 _ H. apply builds_done, (has_deeper _ _ _ _ H). lia.
  Qed.

  Lemma build_monomial s n k most factors :
    has_inputs s -> List.Forall (cheap n k) factors -> (length factors <= most)%nat ->
    builds s (most * n + (most - 1) * (6 * m + 2))
      (fun s' => has s' (k + (most - 1) * (m + 2)) (monomial_gadget m factors)).
  Proof.
    intros Hinputs [|f rest Hf Hrest] Hlength; [apply builds_done, (spans_const _ 1)|].
    destruct most as [|most]; simpl in Hlength; [lia|].
    replace (S most - 1)%nat with most by lia.
    build (build_factor _ n k f) as s1 Hkeeps1 Hpower.
    eapply builds_then; [apply (build_times_powers n k rest Hrest s1 k) with (3 := Hpower) | nia |];
      [eauto using inputs_kept | easy |].
    intros s2 _ H. apply builds_done, (has_deeper _ _ _ _ H). nia.
  Qed.

  Definition factors_cost (r : nat) : nat := (r - 1) * (6 * m + 2).
  Definition powers_cost (r : nat) : nat := d * Nat.log2 r * (8 * m + 3) + (d - 1) * (6 * m + 2).

  Lemma build_either s r (by_powers : bool) factors :
    has_inputs s -> (degree factors <= r)%nat -> (forall f, In f factors -> (fst f < d)%nat) ->
    NoDup (map fst factors) ->
    builds s (if by_powers then powers_cost r else factors_cost r)
      (fun s' => has s' (Nat.max (r - 1) (2 * Nat.log2 r + d - 1) * (m + 2))
                   (monomial_gadget m (if by_powers then factors else written_out factors))).
  Proof.
    intros Hinputs Hdegree Hvariables Hdistinct.
    unfold powers_cost, factors_cost.
    rewrite <- Nat.mul_max_distr_r. destruct by_powers.
    - (* There are at most d powers, as the variables differ. *)
      assert (Hlength : (length factors <= d)%nat).
      { rewrite <- (map_length fst), <- (seq_length d 0).
        apply NoDup_incl_length; [easy|].
        intros i (f & <- & Hf%Hvariables)%in_map_iff.
        apply in_seq. lia. }
      destruct (Nat.eq_dec d 0);
        [destruct factors; [apply builds_done, (spans_const _ 1) | simpl in *; lia]|].
      eapply builds_then.
      + apply (build_monomial s (Nat.log2 r * (2 * m + 1 + (6 * m + 2)))
          (Nat.log2 r * (m + 1 + (m + 2))) d factors); auto.
        apply List.Forall_forall. intros f Hf. split; [auto|].
        enough (Pos.to_nat (snd f) <= r)%nat by (split; now apply power_cost_within).
        apply in_split in Hf as (before & after & ->).
        unfold degree in Hdegree.
        rewrite map_app, list_sum_app in Hdegree.
        simpl in Hdegree. lia.
      + lia.
      + intros s' _ H.
        apply builds_done, (has_deeper _ _ _ _ H), Nat.max_le_iff.
        right.
        replace (2 * Nat.log2 r + d - 1)%nat with (2 * Nat.log2 r + (d - 1))%nat by lia.
        lia.
    - eapply builds_then.
      + apply (build_monomial s 0 0 r (written_out factors));
          [easy | | now destruct (written_out_facts factors) as [-> _]].
        apply List.Forall_forall.
        intros f (E & f' & Hf'%Hvariables & E')%written_out_in.
        unfold cheap. now rewrite E, E'.
      + lia.
      + intros s' _ H.
        apply builds_done, (has_deeper _ _ _ _ H), Nat.le_max_l.
  Qed.
End Nodes.

Definition prefers_powers (d r : nat) (p : polynomial) (eps : R) : bool :=
  let m := levels (weight p / eps) in powers_cost d m r <=? factors_cost m r.

Lemma build_polynomial s d r low eps p :
  has_inputs d s -> in_normal_form d r p ->
  builds s (fst (polynomial_budget d r p eps))
    (fun s' => has s' (snd (polynomial_budget d r p eps))
      (polynomial_gadget (prefers_powers d r p eps) low eps p)).
Proof.
  intros Hinputs [Hp Hdistinct].
  unfold polynomial_budget, polynomial_gadget.
  cbn [fst snd].
  set (choice := prefers_powers d r p eps).
  set (m := levels _).
  set (k := (Nat.max _ _ * _)%nat).
  replace (Nat.min _ _) with (if choice then powers_cost d m r else factors_cost m r).
  2: { unfold choice, prefers_powers. fold m.
       destruct (Nat.leb_spec (powers_cost d m r) (factors_cost m r));
         unfold powers_cost, factors_cost in *; lia. }
  set (cost := if choice then _ else _).
  eapply (builds_then _ (length p * cost)); [eapply builds_more | lia |].
  - apply (build_each p (fun _ => cost) k
      (fun t => monomial_gadget m (if choice then snd t else written_out (snd t)))).
    intros t s' Ht Hkeeps.
    apply build_either; eauto using inputs_kept; now apply Hp.
  - now apply list_sum_map_le.
  - intros s' _ Hmonomials.
    eapply builds_more; [apply build_clip | lia].
    apply spans_sum_over. intros t Ht. affine.
    now apply Hmonomials.
Qed.

Theorem rational_lemma_3_4_holds : rational_lemma_3_4.
Proof.
  intros eps d r p Heps Hp Hrange.
  destruct (finish d _ _ _ (fun s Hinputs => build_polynomial s d r (-1) eps p Hinputs Hp))
    as (g & Hg & E).
  exists g. split; [easy|]. intros x Hx.
  rewrite E.
  apply (polynomial_close _ _ _ d r); auto.
  apply Hp.
Qed.
