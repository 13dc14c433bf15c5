(** pieces-and-convexity, part 2: few affine pieces miss a convex curve. *)

From Exactnet Require Export Basics.Calculus Basics.Intervals.

Lemma derive_shifted (f : R -> R) c x l : is_derive f (c + x) l ->
  is_derive (fun s => f (c + s)) x l.
Proof.
  intros H. rewrite <- (Rmult_1_r l).
  apply (derive_comp f); [easy|].
  auto_derive; [easy | ring].
Qed.

(** If the signs +, -, -, + on the four quarters leave something, so does the absolute value. *)
Lemma quarter_signs (e : R -> R) u w gain :
  continuity e -> 0 <= w ->
  (forall s, 0 <= s <= w ->
    gain <= e (u + s) - e (u + w + s) - e (u + 2 * w + s) + e (u + 3 * w + s)) ->
  gain * w <= integral (fun x => Rabs (e x)) u (u + 4 * w).
Proof.
  intros He Hw Hgain.
  set (size := fun x => Rabs (e x)).
  assert (Hsize : continuity size) by (unfold size; continuity).
  pose (A := integral size u).
  pose proof (slope_at_least
    (fun s => A (u + s) + A (u + w + s) + A (u + 2 * w + s) + A (u + 3 * w + s))
                (fun s => size (u + s) + size (u + w + s) + size (u + 2 * w + s)
                  + size (u + 3 * w + s))
                gain 0 w Hw) as H.
  lapply H.
  - rewrite !Rplus_0_r.
    replace (u + w + w) with (u + 2 * w) by ring.
    replace (u + 2 * w + w) with (u + 3 * w) by ring.
    replace (u + 3 * w + w) with (u + 4 * w) by ring.
    unfold A. rewrite integral_point. lra.
  - intros s Hs. split.
    + repeat apply derive_plus; now apply derive_shifted, primitive_derive.
    + apply (Rle_trans _ _ _ (Hgain s Hs)). unfold size.
      repeat apply Rplus_le_compat; auto using Rle_abs, Rabs_maj2.
Qed.

Section Convex.
  Variables (f f' f'' g : R -> R) (a b c : R).
  Hypothesis c_nonneg : 0 <= c.
  Hypothesis curved :
    forall x, a <= x <= b -> is_derive f x (f' x) /\ is_derive f' x (f'' x) /\ c <= f'' x.

  Lemma second_difference x w :
    0 <= w -> a <= x -> x + 3 * w <= b ->
      2 * c * w ^ 2 <= f x - f (x + w) - f (x + 2 * w) + f (x + 3 * w).
  Proof.
    intros Hw Hleft Hright.
    pose proof (slope_at_least (fun s => f (x + 2 * w + s) - f (x + s))
                  (fun s => f' (x + 2 * w + s) - f' (x + s)) (2 * c * w) 0 w Hw) as H.
    lapply H.
    - rewrite !Rplus_0_r.
      replace (x + 2 * w + w) with (x + 3 * w) by ring.
      lra.
    - intros s Hs. split.
      + apply derive_minus; apply derive_shifted, curved; lra.
      + eapply Rle_trans; [|apply (slope_at_least f' f'' c)]; try lra.
        intros. apply curved. lra.
  Qed.

  Lemma one_piece u v :
    a <= u <= v -> v <= b -> affine_between g u v ->
    exists I, integrates (fun x => Rabs (f x - g x)) u v I /\ c * (v - u) ^ 3 / 32 <= I.
  Proof.
    intros Hu Hv (slope & offset & Eg).
    (* Extend f to a function that is continuous on the whole line. *)
    set (h := fun x => f (clamp a b x)).
    assert (Hh : continuity h).
    { intros x.
      apply (continuity_pt_comp (clamp a b) f); [apply clamp_continuous|].
      destruct (curved (clamp a b x)) as [Hderive _]; [apply clamp_range; lra|].
      apply (derive_continuous _ _ _ Hderive). }
    exists (integral (fun x => Rabs (h x - (slope * x + offset))) u v).
    split.
    - eapply integrates_ext; [apply integral_exists; continuity | lra |].
      intros x Hx. unfold h. now rewrite clamp_id, Eg by lra.
    - set (w := (v - u) / 4).
      replace v with (u + 4 * w) by (unfold w; field).
      replace (_ / 32) with (2 * c * w ^ 2 * w) by field.
      apply (quarter_signs (fun x => h x - (slope * x + offset))); [continuity | unfold w; lra |].
      intros s Hs. unfold h.
      rewrite !clamp_id by (unfold w in *; lra).
      eapply Rle_trans; [apply (second_difference (u + s) w); unfold w in *; lra|].
      rewrite !(Rplus_assoc u), !(Rplus_comm s). lra.
  Qed.

  (** A cube lies above its tangent at any length h, and tangents add up. *)
  Lemma all_pieces h n : 0 <= h -> forall u, a <= u -> cut_into n (affine_between g) u b ->
    exists I, integrates (fun x => Rabs (f x - g x)) u b I /\
              c * (3 * h ^ 2 * (b - u) - 2 * INR n * h ^ 3) / 32 <= I.
  Proof.
    intros Hh. induction n; intros u Hu Hcut.
    - simpl in Hcut. subst u. exists 0.
      split; [apply integrates_point | simpl; lra].
    - destruct Hcut as (v & Hv & Haffine & Hrest).
      destruct (one_piece u v) as (I & HI & Hfirst); auto; try lra.
      destruct (IHn v) as (J & HJ & Hothers); auto; try lra.
      exists (I + J).
      split; [now apply integrates_join with v|].
      rewrite S_INR.
      assert (0 <= c * ((v - u - h) ^ 2 * (v - u + 2 * h))).
      { apply Rmult_le_pos, Rmult_le_pos; [easy | apply pow2_ge_0 | lra]. }
      lra.
  Qed.
End Convex.

Theorem pieces_miss_convex_holds : pieces_miss_convex.
Proof.
  intros f f' f'' g a b c n Hab Hc Hcurved Hcut.
  assert (Hn : 1 <= INR n) by (destruct n; [simpl in Hcut; lra | apply INR_ge_1; lia]).
  destruct (all_pieces f f' f'' g a b c Hc Hcurved ((b - a) / INR n) n) with (u := a)
    as (I & HI & Hlarge);
    [apply div_nonneg; lra | lra | easy |].
  exists I. split; [easy|]. eapply Rle_trans; [|exact Hlarge].
  right. unfold pieces_distance. field. lra.
Qed.
