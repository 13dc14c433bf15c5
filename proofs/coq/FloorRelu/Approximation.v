(** Theorems 2.1 and 1.1, and their corollaries. *)

From Exactnet Require Import FloorRelu.Staircase FloorRelu.Rounding.

Definition cube (d : nat) := { x : point | in_cube d 0 1 x }.

(** Theorem 2.1 for k outputs, any rounding, and any shape and rate at least those it reaches. *)
Lemma staircase_network rounding d k N L (f : nat -> point -> R) width depth radius tail :
  imitates_floor (X := cube d) rounding -> (1 <= d)%nat -> (1 <= N)%nat -> (1 <= L)%nat ->
  (k * Nat.max d (2 * N ^ 2 + 5 * N) <= width)%nat -> (7 * d * L ^ 2 + 3 <= depth)%nat ->
  / INR N ^ L <= radius -> / 2 ^ (N * L) <= tail ->
  exists net, within_shape rounding d k width depth net /\
    forall j, (j < k)%nat -> approximates net j d (f j) radius tail.
Proof.
  intros Hrounding Hd HN HL Hwidth Hdepth Hradius Htail.
  set (B := coordinates d (fun x : cube d => proj1_sig x)).
  (* Put k staircases side by side. *)
  assert (exists ys, length ys = k /\
            reaches [Relu; Floor] (k * Nat.max d (2 + N * (2 * N + 1)))
              (3 + L * (7 * (d * L) - 1)) B ys /\
            forall j near far (x : cube d), (j < k)%nat ->
              modulus_le d (f j) (sqrt (INR d) * radius) near ->
                modulus_le d (f j) (sqrt (INR d)) far ->
              Rabs (nth j (at_point x ys) 0 - f j (proj1_sig x)) <= near + 2 * far * tail)
    as (ys & Hlength & Hreaches & Hclose).
  { clear Hwidth. revert f. induction k; intros f.
    { exists []. split; [easy|].
      split; [apply reaches_nothing | lia]. }
    destruct (IHk (fun j => f (S j))) as (ys & Hlength & Hreaches & Hclose).
    destruct (staircase_close d N L (f O) Hd HN HL) as (string & offset & scale & Hfirst).
    exists ([fun x => staircase d N L string offset scale (proj1_sig x)] ++ ys).
    split; [simpl; lia|].
    split; [apply reaches_beside; [now apply staircase_layers | easy]|].
    intros [|j] near far x Hj Hnear Hfar.
    - apply (Hfirst radius); auto. apply proj2_sig.
    - apply Hclose; auto. lia. }
  apply (reaches_wider _ _ width) in Hreaches.
  2: { eapply Nat.le_trans; [|exact Hwidth].
       apply Nat.mul_le_mono_l. simpl. nia. }
  apply (replace_floor rounding Hrounding) in Hreaches.
  2: { apply Forall_family. intros i Hi. exists 1.
       intros [x Hx]. specialize (Hx i Hi) as Hxi.
       simpl. by_cases. }
  apply realise in Hreaches as (net & Hnet & Houtputs & Erun).
  exists net. split.
  - split; [lia|].
    unfold B, coordinates in Hnet.
    rewrite map_length, seq_length in Hnet.
    eexists. split; [|exact Hnet]. simpl in *. nia.
  - intros j Hj near far Hnear Hfar x Hx.
    specialize (Hclose j near far (exist _ x Hx) Hj Hnear Hfar).
    rewrite <- Erun in Hclose.
    unfold at_point, B, coordinates in Hclose.
    now rewrite map_map in Hclose.
Qed.

Lemma theorem_2_1_for rounding :
  (forall X, imitates_floor (X := X) rounding) -> theorem_2_1_with rounding.
Proof.
  intros Hrounding d N L f Hd HN HL.
  edestruct (staircase_network rounding d 1 N L (fun _ => f)) as (net & Hshape & Hclose);
    [auto .. | apply Rle_refl | apply Rle_refl |].
  exists net. rewrite Nat.mul_1_l in Hshape. auto.
Qed.

Theorem floor_relu_theorem_2_1_holds : floor_relu_theorem_2_1.
Proof. apply theorem_2_1_for, @floor_imitates. Qed.

Theorem floor_relu_ceiling_holds : floor_relu_ceiling.
Proof. apply theorem_2_1_for, @ceil_imitates. Qed.

Theorem floor_relu_truncation_holds : floor_relu_truncation.
Proof. apply theorem_2_1_for, @trunc_imitates. Qed.

(** * Theorem 1.1 is Theorem 2.1 at the integers just above sqrt N and 2 sqrt L *)

Lemma sqrt_below n : sqrt (INR n) <= INR (S (Nat.sqrt n)).
Proof.
  rewrite <- (sqrt_square (INR (S _))), <- mult_INR by apply pos_INR.
  apply sqrt_le_1_alt, le_INR.
  pose proof (Nat.sqrt_spec' n). lia.
Qed.

Lemma rate_reached N L : (1 <= N)%nat -> / INR (S (Nat.sqrt N)) ^ S (Nat.sqrt (4 * L)) <= rate N L.
Proof.
  intros HN%INR_ge_1. unfold rate.
  rewrite Rpower_Ropp.
  apply Rinv_le_contravar; [apply exp_pos|].
  pose proof (sqrt_below N) as HrootN.
  pose proof (sqrt_below (4 * L)) as HrootL.
  replace (INR (4 * L)) with (2 * 2 * INR L) in HrootL by (rewrite mult_INR; simpl; ring).
  rewrite sqrt_mult_alt, sqrt_square in HrootL by lra.
  assert (1 <= sqrt (INR N)) by (rewrite <- sqrt_1; now apply sqrt_le_1_alt).
  (* N^sqrt L is (sqrt N)^(2 sqrt L), and both the base and the exponent are rounded up. *)
  rewrite <- Rpower_pow by lra.
  apply Rle_trans with (Rpower (sqrt (INR N)) (2 * sqrt (INR L))).
  - rewrite <- (Rpower_sqrt (INR N)), Rpower_mult by lra.
    right. f_equal. field.
  - eapply Rle_trans; [apply Rle_Rpower; eassumption|].
    apply Rle_Rpower_l; [apply pos_INR | lra].
Qed.

Theorem floor_relu_corollary_4_2_holds : floor_relu_corollary_4_2.
Proof.
  intros d k N L f Hd HN HL.
  pose proof (Nat.sqrt_spec' N) as HrootN.
  pose proof (Nat.sqrt_spec' (4 * L)) as HrootL.
  pose proof (rate_reached N L HN) as Hrate.
  set (n := Nat.sqrt N) in *. set (l := Nat.sqrt (4 * L)) in *.
  apply (staircase_network Floor d k (S n) (S l)); auto using floor_imitates with arith.
  - (* The corrected step: 3(n - 1)(n - 2) >= 0, which holds only because n is an integer. *)
    apply Nat.mul_le_mono_l, Nat.max_le_compat_l.
    simpl. destruct n as [|[|n]]; nia.
  - assert (2 <= l)%nat by nia.
    assert (7 * S l ^ 2 <= 64 * L)%nat by (simpl; nia).
    nia.
  - (* The tail is no larger than the radius, as n <= 2^n. *)
    eapply Rle_trans; [|exact Hrate].
    assert (0 < INR (S n)) by (apply lt_0_INR; lia).
    apply Rinv_le_contravar; [now apply pow_lt|].
    rewrite pow_mult. apply pow_incr.
    split; [lra|]. rewrite <- INR_two_pow.
    apply le_INR, Nat.lt_le_incl, Nat.pow_gt_lin_r.
    lia.
Qed.

Theorem floor_relu_theorem_1_1_holds : floor_relu_theorem_1_1.
Proof.
  intros d N L f Hd HN HL.
  destruct (floor_relu_corollary_4_2_holds d 1%nat N L (fun _ => f)) as (net & Hshape & Hclose);
    auto.
  exists net. rewrite Nat.mul_1_l in Hshape. auto.
Qed.

Theorem floor_relu_corollary_1_2_holds : floor_relu_corollary_1_2.
Proof.
  intros d N L f mu Hd HN HL Hlipschitz.
  destruct (floor_relu_theorem_1_1_holds d N L f Hd HN HL) as (net & Hshape & Hclose).
  exists net. split; [easy|]. intros x Hx.
  assert (Hmu : 0 <= mu).
  { (* Two opposite corners are a positive distance apart. *)
    assert (H : Rabs (f (fun _ => 1) - f (fun _ => 0))
      <= mu * distance d (fun _ => 1) (fun _ => 0)).
    { apply Hlipschitz; intros i _; lra. }
    assert (0 < distance d (fun _ => 1) (fun _ => 0)).
    { apply sqrt_lt_R0. rewrite sum_const.
      apply INR_ge_1 in Hd. lra. }
    pose proof (Rabs_pos (f (fun _ => 1) - f (fun _ => 0))).
    nra. }
  assert (Hmodulus : forall r, modulus_le d f r (mu * r)).
  { intros r y z Hy Hz Hr.
    specialize (Hlipschitz y z Hy Hz). nra. }
  specialize (Hclose _ _ (Hmodulus _) (Hmodulus _) x Hx). lra.
Qed.

Lemma parameters_le allowed d width depth net :
  is_layered allowed d width depth net -> length (readout net) = 1%nat -> (d <= width)%nat ->
  (parameters net <= most_parameters width depth)%nat.
Proof.
  destruct net as [layers last].
  unfold parameters, most_parameters.
  intros (Hshape & <- & Hlayers).
  cbn [hidden readout] in *. intros Hlast. revert d Hshape.
  induction layers as [|l layers IH]; intros d Hshape Hd.
  - destruct last as [|r [|]]; try easy. simpl.
    rewrite (Hshape r); [lia | now left].
  - destruct Hshape as [Hrows Hshape], (Hlayers l) as [Hl _]; [now left|].
    specialize (IH (fun l H => Hlayers l (or_intror H)) _ Hshape Hl).
    cbn [concat length].
    rewrite (map_app snd), <- app_assoc, map_app, list_sum_app, map_map.
    assert (Hfirst : (list_sum (map (fun n : activation * row => S (length (snd (snd n)))) l)
                      <= length l * (width + 1))%nat).
    { apply list_sum_map_le. intros n Hn.
      rewrite Hrows by easy. lia. }
    nia.
Qed.

Theorem floor_relu_corollary_1_3_holds : floor_relu_corollary_1_3.
Proof.
  intros d W f Hd HW.
  destruct (floor_relu_theorem_1_1_holds d 2%nat W f) as (net & Hshape & Hclose); auto.
  exists net. split; [easy|]. split; [|easy].
  destruct Hshape as (Houtputs & actual & Hle & Hnet).
  eapply Nat.le_trans; [apply (parameters_le _ _ _ _ _ Hnet); lia|].
  unfold most_parameters. change (5 * 2 + 13)%nat with 23%nat.
  now apply Nat.add_le_mono_r, Nat.add_le_mono_r, Nat.mul_le_mono_l.
Qed.
