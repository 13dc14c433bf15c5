(** Polynomial functions of one variable. *)

From Exactnet Require Export Basics.Calculus.

(** f is a polynomial with at most n coefficients, so of degree below n. *)
Definition poly_below (n : nat) (f : R -> R) :=
  exists p, (length p <= n)%nat /\ forall x, f x = horner p x.

Lemma poly_horner p : poly_below (length p) (horner p).
Proof. now exists p. Qed.

Lemma poly_ext n f g : poly_below n f -> (forall x, f x = g x) -> poly_below n g.
Proof.
  intros (p & Hp & E) H. exists p.
  split; [easy|]. intros. now rewrite <- H.
Qed.

Lemma poly_weaken n m f : poly_below n f -> (n <= m)%nat -> poly_below m f.
Proof. intros (p & Hp & E) H. exists p. split; [lia | easy]. Qed.

Lemma poly_zero n : poly_below n (fun _ => 0).
Proof. exists []. split; [simpl; lia | easy]. Qed.

Lemma poly_const c : poly_below 1 (fun _ => c).
Proof. exists [c]. split; [easy|]. intros. simpl. ring. Qed.

Lemma poly_cons n c f : poly_below n f -> poly_below (S n) (fun x => c + x * f x).
Proof.
  intros (p & Hp & E). exists (c :: p).
  split; [simpl; lia|]. intros. now rewrite E.
Qed.

Lemma poly_uncons n f :
  poly_below (S n) f -> exists c g, poly_below n g /\ forall x, f x = c + x * g x.
Proof.
  intros ([|c p] & Hp & E).
  - exists 0, (fun _ => 0).
    split; [apply poly_zero|]. intros.
    rewrite E. simpl. ring.
  - exists c, (horner p). split; [|easy].
    exists p. simpl in Hp. split; [lia | easy].
Qed.

Lemma poly_below_0 f x : poly_below 0 f -> f x = 0.
Proof. intros ([|c p] & Hp & E); [apply E | simpl in Hp; lia]. Qed.

Lemma poly_combine n a b f g :
  poly_below n f -> poly_below n g -> poly_below n (fun x => a * f x + b * g x).
Proof.
  revert f g. induction n; intros f g Hf Hg.
  - apply (poly_ext _ _ _ (poly_zero 0)). intros x.
    rewrite (poly_below_0 f), (poly_below_0 g) by easy. ring.
  - apply poly_uncons in Hf as (c & f1 & Hf1 & Ef), Hg as (d & g1 & Hg1 & Eg).
    apply (poly_ext _ _ _ (poly_cons _ (a * c + b * d) _ (IHn _ _ Hf1 Hg1))).
    intros. rewrite Ef, Eg. ring.
Qed.

Lemma poly_times_linear n a b f : poly_below n f -> poly_below (S n) (fun x => (a * x + b) * f x).
Proof.
  intros Hf. eapply poly_ext.
  - apply (poly_combine _ a b); [apply (poly_cons _ 0 _ Hf) | apply (poly_weaken _ _ _ Hf); lia].
  - intros. simpl. ring.
Qed.

Lemma poly_pow n : poly_below (S n) (fun x => x ^ n).
Proof.
  induction n; [apply (poly_const 1)|].
  apply (poly_ext _ _ _ (poly_cons _ 0 _ IHn)).
  intros. simpl. ring.
Qed.

Lemma poly_sparse p : exists n, poly_below n (sparse p).
Proof.
  induction p as [|[c e] p [n IH]]; [exists O; apply poly_zero|].
  exists (S e + n)%nat. eapply poly_ext.
  - apply (poly_combine _ c 1);
      [apply (poly_weaken _ _ _ (poly_pow e)) | apply (poly_weaken _ _ _ IH)].
    all: lia.
  - intros. unfold sparse. simpl. ring.
Qed.

(** Division by x - z, with remainder f z. *)
Lemma poly_divide z n f :
  poly_below (S n) f -> exists g, poly_below n g /\ forall x, f x = f z + (x - z) * g x.
Proof.
  revert f.
  induction n; intros f Hf; apply poly_uncons in Hf as (c & h & Hh & E).
  - exists h. split; [easy|]. intros.
    rewrite !E, !(poly_below_0 h) by easy. ring.
  - destruct (IHn h Hh) as (g & Hg & Eg).
    exists (fun x => h z + x * g x).
    split; [now apply poly_cons|].
    intros. rewrite !E, (Eg x). ring.
Qed.

Lemma horner_derive p z : is_derive (horner p) z (horner_slope p z).
Proof.
  induction p as [|c p IH]; [apply derive_const|].
  simpl. eapply derive_eq.
  - apply derive_plus; [apply derive_const|].
    apply derive_mult; [|exact IH].
    now auto_derive.
  - simpl. ring.
Qed.

Lemma poly_continuous n f : poly_below n f -> continuity f.
Proof.
  intros (p & _ & E) x.
  apply (continuity_pt_ext (horner p)); [easy|].
  apply (derive_continuous _ _ _ (horner_derive p x)).
Qed.

Lemma poly_bounded n f :
  poly_below n f -> exists C, 0 < C /\ forall x, -1 <= x <= 1 -> Rabs (f x) <= C.
Proof.
  intros Hf%poly_continuous.
  destruct (continuity_ab_maj (fun x => Rabs (f x)) (-1) 1) as (top & Htop & _); [lra| |].
  { intros x _. revert x.
    change (continuity (fun x => Rabs (f x))).
    continuity. }
  exists (Rabs (f top) + 1).
  pose proof (Rabs_pos (f top)).
  split; [lra|].
  intros x Hx. specialize (Htop x Hx). lra.
Qed.
