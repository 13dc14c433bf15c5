(** Cutting an interval into parts. *)

From Exactnet Require Export Basics.Elementary.

Lemma cut_into_order n P a b : cut_into n P a b -> a <= b.
Proof. destruct n; simpl; [lra|]. intros (c & Hc & _). lra. Qed.

Lemma cut_into_one (P : R -> R -> Prop) a b : a <= b -> P a b -> cut_into 1 P a b.
Proof. intros. exists b. simpl. repeat split; auto; lra. Qed.

Lemma cut_into_join n m P a b c :
  cut_into n P a b -> cut_into m P b c -> cut_into (n + m) P a c.
Proof.
  revert a. induction n; simpl; intros a H Hbc; [now subst|].
  destruct H as (u & Hu & HP & H).
  pose proof (cut_into_order _ _ _ _ Hbc).
  exists u. repeat split; auto; lra.
Qed.

(** Cut each of n parts into m. *)
Lemma cut_into_refine n m (P Q : R -> R -> Prop) a b :
  cut_into n P a b -> (forall u v, a <= u <= v -> v <= b -> P u v -> cut_into m Q u v) ->
  cut_into (n * m) Q a b.
Proof.
  revert a. induction n; simpl; intros a H Hcut; [easy|].
  destruct H as (c & Hc & HP & H). apply cut_into_join with c.
  - apply Hcut; auto; lra.
  - apply IHn; auto. intros. apply Hcut; auto; lra.
Qed.

Lemma cut_into_weaken n (P Q : R -> R -> Prop) a b :
  cut_into n P a b -> (forall u v, a <= u <= v -> v <= b -> P u v -> Q u v) -> cut_into n Q a b.
Proof.
  intros H HPQ. rewrite <- (Nat.mul_1_r n).
  apply (cut_into_refine _ _ _ _ _ _ H).
  intros. apply cut_into_one; [lra | auto].
Qed.

Definition hereditary (P : R -> R -> Prop) :=
  forall u v u' v', P u v -> u <= u' -> v' <= v -> P u' v'.

(** A cut at z adds one part. *)
Lemma cut_at_point z P n a b :
  hereditary P -> cut_into (S n) P a b ->
  cut_into (S (S n)) (fun u v => P u v /\ ~ u < z < v) a b.
Proof.
  intros HP.
  (* If z is not beyond the first part, or that is the only one, then cut the first part. *)
  assert (here : forall n a c, a <= c -> P a c -> cut_into n P c b -> z <= c \/ c = b ->
                   cut_into (1 + 1 + n) (fun u v => P u v /\ ~ u < z < v) a b).
  { clear n a. intros n a c Hac Hfirst Hrest Hz.
    apply cut_into_join with c.
    - assert (exists w, a <= w <= c /\ ~ a < z < w /\ ~ w < z < c) as (w & Hw & Hl & Hr).
      { exists (Rmax a (Rmin z c)). unfold Rmin.
        destruct (Rle_dec z c); by_cases. }
      assert (P a w) by (apply (HP a c); auto; lra).
      assert (P w c) by (apply (HP a c); auto; lra).
      apply cut_into_join with w; apply cut_into_one; tauto.
    - apply (cut_into_weaken _ _ _ _ _ Hrest).
      intros. split; [easy | lra]. }
  revert a. induction n; intros a (c & Hc & Hfirst & Hrest).
  - apply (here O a c); tauto.
  - destruct (Rle_dec z c); [apply (here (S n) a c); tauto|].
    exists c. split; [easy|].
    split; [split; [easy | lra] | now apply IHn].
Qed.
