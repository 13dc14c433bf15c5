(** Affine combinations of functions, which a network forms for free. *)

From Exactnet Require Export Basics.Elementary.

Section Spans.
  Context {X : Type}.

  Inductive spans (B : (X -> R) -> Prop) : (X -> R) -> Prop :=
  | spans_base h : B h -> spans B h
  | spans_const c : spans B (fun _ => c)
  | spans_combine c f g h : spans B f -> spans B g -> (forall x, h x = c * f x + g x) -> spans B h.

  Variable B : (X -> R) -> Prop.

  Lemma spans_ext f h : spans B f -> (forall x, h x = f x) -> spans B h.
  Proof.
    intros Hf E.
    apply (spans_combine B 0 f f); auto. intros.
    rewrite E. ring.
  Qed.

  Lemma spans_plus f g : spans B f -> spans B g -> spans B (fun x => f x + g x).
  Proof. intros. apply (spans_combine B 1 f g); auto. intros. ring. Qed.

  Lemma spans_minus f g : spans B f -> spans B g -> spans B (fun x => f x - g x).
  Proof.
    intros. apply (spans_combine B (-1) g f); auto. intros. ring.
  Qed.

  Lemma spans_scale c f : spans B f -> spans B (fun x => c * f x).
  Proof.
    intros.
    apply (spans_combine B c f (fun _ => 0)); auto using spans_const.
    intros. ring.
  Qed.

  Lemma spans_times c f : spans B f -> spans B (fun x => f x * c).
  Proof.
    intros H.
    apply (spans_ext _ _ (spans_scale c f H)).
    intros. ring.
  Qed.

  Lemma spans_sum n (f : nat -> X -> R) :
    (forall i, (i < n)%nat -> spans B (f i)) -> spans B (fun x => sum n (fun i => f i x)).
  Proof. induction n; intros H; simpl; [apply spans_const | apply spans_plus; auto]. Qed.

  Lemma spans_sum_over {A} (l : list A) (f : A -> X -> R) :
    (forall a, In a l -> spans B (f a)) -> spans B (fun x => sum_over l (fun a => f a x)).
  Proof. induction l; simpl; intros H; [apply spans_const | apply spans_plus; auto]. Qed.

  Lemma spans_trans (C : (X -> R) -> Prop) h : spans C h -> (forall c, C c -> spans B c) ->
    spans B h.
  Proof.
    intros H HC.
    induction H; [auto | apply spans_const | now apply (spans_combine B c f g)].
  Qed.
End Spans.

(** Split a goal [spans B h] along the affine shape of h, and leave the parts that are not
    affine. *)
Ltac affine :=
  cbv beta;
  try match goal with
      | |- _ => assumption
      | |- spans _ (fun _ => ?c) => apply spans_const
      | |- spans ?B (fun x => @?f x + @?g x) => apply (spans_plus B f g); affine
      | |- spans ?B (fun x => @?f x - @?g x) => apply (spans_minus B f g); affine
      | |- spans ?B (fun x => ?c * @?f x) => apply (spans_scale B c f); affine
      | |- spans ?B (fun x => @?f x * ?c) => apply (spans_times B c f); affine
      | |- spans ?B (fun x => @?f x / ?c) => apply (spans_times B (/ c) f); affine
      | |- spans _ (fun x => sum _ _) => apply spans_sum; intros; affine
      end.
