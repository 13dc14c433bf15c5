(** The sign of a polynomial on an interval, from its Bernstein coefficients.

    Up to positive factors these are its coefficients as a form in s and t, the distances from
    the two ends. All the arithmetic is on integers. *)

From Coq Require Import QArith Reals List Lra Lia.
From Checker Require Import Vocabulary Numbers.
Import ListNotations.

(** The sum of c_i s^i t^(n - i). *)
Fixpoint form (cs : list Z) (s t : R) : R :=
  match cs with [] => 0 | c :: cs => IZR c * t ^ length cs + s * form cs s t end.

Fixpoint spread (a b carry : Z) (cs : list Z) : list Z :=
  match cs with [] => [carry] | c :: cs => (carry + b * c)%Z :: spread a b (a * c) cs end.

(** The same form with a s + b t in place of s, by Horner's rule. *)
Definition shift (a b : Z) (cs : list Z) : list Z := fold_right (spread a b) [] cs.

Lemma spread_length a b cs : forall c, length (spread a b c cs) = S (length cs).
Proof. induction cs; simpl; auto. Qed.

Lemma shift_length a b cs : length (shift a b cs) = length cs.
Proof. induction cs; simpl; rewrite ?spread_length; auto. Qed.

Lemma spread_form a b s t cs : forall c,
  form (spread a b c cs) s t = IZR c * t ^ length cs + (IZR a * s + IZR b * t) * form cs s t.
Proof.
  induction cs as [|e cs IH]; simpl; intros; rewrite ?IH, ?spread_length, ?plus_IZR, ?mult_IZR;
    simpl; ring.
Qed.

Lemma shift_form a b s t cs : form (shift a b cs) s t = form cs (IZR a * s + IZR b * t) t.
Proof. induction cs as [|c cs IH]; simpl; rewrite ?spread_form, ?shift_length, ?IH; easy. Qed.

Lemma rev_form cs s t : form (rev cs) s t = form cs t s.
Proof.
  induction cs as [|c cs IH]; simpl; [easy|]; rewrite <- IH, <- rev_length; clear.
  induction (rev cs) as [|e l IH]; simpl; rewrite ?IH, ?app_length, ?Nat.add_1_r; simpl; ring.
Qed.

Inductive bisection := Leaf | Halves (low high : bisection).

Definition signed (strict : bool) (z : R) : Prop := if strict then z > 0 else z >= 0.

Fixpoint passes (strict : bool) (tree : bisection) (cs : list Z) : bool :=
  match tree with
  | Leaf => (0 <? length cs)%nat && forallb (fun c => if strict then 0 <? c else 0 <=? c)%Z cs
  | Halves low high =>
      passes strict low (shift 2 1 cs) && passes strict high (rev (shift 2 1 (rev cs)))
  end.

Lemma form_nonnegative cs s t : 0 <= s -> 0 <= t -> forallb (Z.leb 0) cs = true -> 0 <= form cs s t.
Proof.
  intros ? ?; induction cs as [|c cs IH]; simpl; [lra|]; intros [C%Z.leb_le%IZR_le ?]%andb_prop.
  apply Rplus_le_le_0_compat; apply Rmult_le_pos; auto using pow_le.
Qed.

Lemma form_positive cs s t : 0 <= s -> 0 <= t -> 0 < s + t ->
  cs <> [] -> forallb (Z.ltb 0) cs = true -> 0 < form cs s t.
Proof.
  intros ? T ?; induction cs as [|c cs IH]; [easy|]; cbn [forallb form].
  intros _ [C%Z.ltb_lt%IZR_lt Rest]%andb_prop; destruct cs as [|d cs]; [simpl; lra|].
  specialize (IH ltac:(easy) Rest); revert IH; generalize (form (d :: cs) s t); intros f ?.
  destruct T as [T| <-]; [pose proof (pow_lt _ (length (d :: cs)) T) | simpl]; nra.
Qed.

Lemma passes_sound strict tree : forall cs s t,
  passes strict tree cs = true -> 0 <= s -> 0 <= t -> 0 < s + t -> signed strict (form cs s t).
Proof.
  induction tree as [|low Low high High]; simpl; intros cs s t [A B]%andb_prop ? ? ?.
  - destruct strict; [apply form_positive; try easy; intros -> | apply Rle_ge, form_nonnegative];
      easy.
  - destruct (Rle_dec t s).
    + specialize (Low _ ((s - t) / 2) t A); rewrite shift_form in Low.
      replace (2 * _ + _) with s in Low by field; apply Low; lra.
    + specialize (High _ s ((t - s) / 2) B); rewrite rev_form, shift_form, rev_form in High.
      replace (2 * _ + _) with t in High by field; apply High; lra.
Qed.

(** On the interval from a / d to (a + w) / d. *)
Definition has_sign (strict : bool) (cs : list Z) (a w d : Z) (tree : bisection) : bool :=
  (0 <? w)%Z && (0 <? d)%Z &&
    passes strict tree (shift 1 1 (rev (shift w a (rev (shift d 0 (rev cs)))))).

Theorem has_sign_sound strict cs a w d tree x :
  has_sign strict cs a w d tree = true -> IZR a <= IZR d * x <= IZR a + IZR w ->
  signed strict (horner (map inject_Z cs) x).
Proof.
  intros [[W%Z.ltb_lt%IZR_lt D%Z.ltb_lt%IZR_lt]%andb_prop H]%andb_prop Range.
  assert (Unit : 0 < / (IZR w * IZR d)) by (apply Rinv_0_lt_compat; nra).
  apply (passes_sound _ _ _ ((IZR a + IZR w - IZR d * x) / (IZR w * IZR d))
                            ((IZR d * x - IZR a) / (IZR w * IZR d))) in H; [|unfold Rdiv; nra..].
  do 3 rewrite shift_form, rev_form in H.
  replace (horner _ x) with (form cs x 1).
  - match type of H with signed _ (form _ ?s ?t) =>
      replace t with 1 in H by (field; lra); replace s with x in H by (field; lra) end.
    exact H.
  - clear; induction cs as [|c cs IH]; simpl; [easy|].
    unfold inject_Z at 1; rewrite pow1, Q2R_integer, IH; ring.
Qed.
