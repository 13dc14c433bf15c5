(** sampled-steps: a step function that is near f at its cells' corners is near f everywhere. *)

From Exactnet Require Export Basics.Elementary.

Lemma distance_le d x y r :
  0 <= r -> (forall i, (i < d)%nat -> Rabs (x i - y i) <= r) -> distance d x y <= sqrt (INR d) * r.
Proof.
  intros Hr H.
  rewrite <- (sqrt_pow2 r Hr), <- sqrt_mult_alt by apply pos_INR.
  apply sqrt_le_1_alt. rewrite <- sum_const. apply sum_le.
  intros i Hi. apply H, Rabs_le_between in Hi. nra.
Qed.

(** The cell of x is floor(Mx), except that 1 belongs to the last cell. *)
Lemma cell_cases M x :
  (1 <= M)%nat -> 0 <= x <= 1 ->
  (cell M x < M)%nat /\
  (INR (cell M x) <= INR M * x < INR (cell M x) + 1 \/ x = 1 /\ INR (cell M x) = INR M - 1).
Proof.
  intros HM [H0 [H1| ->]]; pose proof (INR_ge_1 M HM); unfold cell.
  - destruct (whole_part (INR M * x)) as [n Hn]; [nra|].
    rewrite (Zfloor_nat n _ Hn), (Zfloor_nat 0 x) by (simpl; lra).
    replace (Z.to_nat _) with n by lia.
    split; [apply INR_lt; nra | now left].
  - rewrite (Zfloor_nat M (INR M * 1)), (Zfloor_nat 1 1) by (simpl; lra).
    replace (Z.to_nat _) with (M - 1)%nat by lia.
    split; [lia|]. right. now rewrite minus_INR.
Qed.

Lemma corner_in_cube d M index :
  (forall i, (i < d)%nat -> (index i < M)%nat) -> in_cube d 0 1 (corner M index).
Proof.
  intros H i Hi. apply H, lt_INR in Hi.
  pose proof (pos_INR (index i)).
  apply div_in_unit; lra.
Qed.

(** f changes by at most [near] between x and a corner with the indices of its cell. *)
Lemma near_corner d M f radius near x index :
  1 <= INR M * radius -> modulus_le d f (sqrt (INR d) * radius) near -> in_cube d 0 1 x ->
  (forall i, (i < d)%nat -> index i = cell M (x i)) ->
  (forall i, (i < d)%nat -> (index i < M)%nat) /\ Rabs (f (corner M index) - f x) <= near.
Proof.
  intros Hradius Hnear Hx Hindex.
  assert (HM : (1 <= M)%nat) by (destruct M; [simpl in Hradius; lra | lia]).
  pose proof (INR_ge_1 M HM).
  assert (Hrange : forall i, (i < d)%nat -> (index i < M)%nat).
  { intros i Hi. rewrite Hindex by easy.
    now apply cell_cases, Hx. }
  split; [easy|].
  apply Hnear; [now apply corner_in_cube | easy |].
  (* Each coordinate is within 1/M of the corner's. *)
  apply distance_le; [nra|]. intros i Hi.
  unfold corner. rewrite Hindex by easy.
  destruct (cell_cases M (x i) HM (Hx i Hi)) as [_ Hcell].
  apply Rabs_le_between'.
  split; [apply le_div | apply div_le]; destruct Hcell; nra.
Qed.

Theorem sampled_steps_holds : sampled_steps.
Proof.
  intros d M f phi radius slack near Hradius Hstep Hcorner Hnear x Hx.
  destruct (near_corner d M f radius near x (fun i => cell M (x i))) as [Hrange Hf]; auto.
  specialize (Hcorner _ Hrange). rewrite (Hstep x Hx). by_cases.
Qed.

Theorem sampled_steps_slack_holds : sampled_steps_slack.
Proof.
  intros d f far p q Hfar Hp Hq. apply Hfar; auto.
  rewrite <- (Rmult_1_r (sqrt _)). apply distance_le; [lra|].
  intros i Hi. specialize (Hp i Hi).
  specialize (Hq i Hi). by_cases.
Qed.
