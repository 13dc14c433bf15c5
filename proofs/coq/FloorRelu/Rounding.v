(** Ceiling or truncation can stand in for floor, at no cost in width or depth. *)

From Exactnet Require Export Networks.Layers.

Section Rounding.
  Context {X : Type}.

  Definition is_bounded (h : X -> R) := exists C, forall x, Rabs (h x) <= C.

  (** On a bounded z, floor is the rounding between two affine maps. *)
  Definition imitates_floor (rounding : activation) :=
    forall z, is_bounded z -> exists sign shift,
    forall x, floor (z x) = sign * activate rounding (sign * z x + shift) - shift.

  Lemma floor_imitates : imitates_floor Floor.
  Proof.
    intros z _. exists 1, 0. intros. simpl.
    rewrite !Rmult_1_l, Rplus_0_r. ring.
  Qed.

  Lemma ceil_imitates : imitates_floor Ceil.
  Proof.
    intros z _. exists (-1), 0. intros. simpl.
    unfold Raux.Zceil, floor.
    replace (- (-1 * z x + 0)) with (z x) by ring.
    rewrite opp_IZR. ring.
  Qed.

  (** Shift z by an integer until it is not negative, where truncation is the floor. *)
  Lemma trunc_imitates : imitates_floor Trunc.
  Proof.
    intros z [C HC].
    exists 1, (IZR (Raux.Zceil C)). intros x.
    simpl.
    specialize (HC x).
    pose proof (Raux.Zceil_ub C).
    rewrite Raux.Ztrunc_floor by by_cases.
    rewrite (Raux.Zfloor_imp (Raux.Zfloor (z x) + Raux.Zceil C)); rewrite !plus_IZR;
      fold (floor (z x)).
    - ring.
    - pose proof (floor_bounds (z x)). lra.
  Qed.

  Lemma spans_bounded B z : List.Forall is_bounded B -> spans (among B) z -> is_bounded z.
  Proof.
    rewrite List.Forall_forall. intros HB.
    induction 1 as [h Hh|c|c f g h _ [F HF] _ [G HG] E]; [auto | exists (Rabs c); auto with real |].
    exists (Rabs c * F + G). intros x.
    rewrite E.
    eapply Rle_trans; [apply Rabs_triang|].
    apply Rplus_le_compat; [apply abs_mult_le|]; auto with real.
  Qed.

  Variable rounding : activation.
  Hypothesis imitates : imitates_floor rounding.

  Lemma replace_neuron B h :
    List.Forall is_bounded B -> neuron [Relu; Floor] B h ->
    is_bounded h /\ exists h', neuron [Relu; rounding] B h' /\ spans (among [h']) h.
  Proof.
    intros HB (a & z & Ha & Hz & E).
    pose proof (spans_bounded B z HB Hz) as Hbounded.
    split.
    { destruct Hbounded as [C HC]. exists (C + 1).
      intros x. rewrite E. specialize (HC x).
      pose proof (floor_bounds (z x)).
      destruct Ha as [<-|[<-|[]]]; simpl; by_cases. }
    destruct Ha as [<-|[<-|[]]].
    - exists h.
      split; [exists Relu, z; simpl; auto | from_previous].
    - destruct (imitates z Hbounded) as (sign & shift & Efloor).
      exists (fun x => activate rounding (sign * z x + shift)).
      split.
      + apply neuron_intro; [simpl; auto | affine].
      + eapply spans_ext; [|intros x; rewrite E; apply Efloor].
        from_previous.
  Qed.

  Theorem replace_floor w k : forall B ys, List.Forall is_bounded B ->
    reaches [Relu; Floor] w k B ys -> reaches [Relu; rounding] w k B ys.
  Proof.
    induction k; intros B ys HB H; [easy|].
    destruct H as (l & Hw & Hl & H).
    assert (List.Forall is_bounded l /\ exists l', length l' = length l /\
              List.Forall (neuron [Relu; rounding] B) l' /\ List.Forall (spans (among l')) l)
      as (Hbounded & l' & Hlength & Hl' & Hspans).
    { clear Hw H.
      induction Hl as [|h l Hh _ (Hbounded & l' & Hlength & Hl' & Hspans)].
      { split; [easy | now exists []]. }
      apply (replace_neuron B h HB) in Hh as (Hh & h' & Hh' & Hspan).
      split; [auto|]. exists (h' :: l').
      split; [simpl; lia|]. split; [auto|].
      constructor.
      - revert Hspan. apply spans_rebase. read_out.
      - revert Hspans. apply List.Forall_impl.
        intros y. apply spans_rebase, spans_incl.
        auto with datatypes. }
    exists l'. split; [lia|]. split; [easy|].
    apply (reaches_from _ l); auto.
  Qed.
End Rounding.
