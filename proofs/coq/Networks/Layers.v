(** Building layered networks: say what each layer computes, and get the weights as data. *)

From Exactnet Require Export Networks.Spans.

Section Layers.
  Context {X : Type} (allowed : list activation).
  Implicit Types (B ys zs l : list (X -> R)) (h z : X -> R).

  Definition among B h := In h B.

  (** h is an allowed activation of an affine combination of B. *)
  Definition neuron B h :=
    exists a z, In a allowed /\ spans (among B) z /\ forall x, h x = activate a (z x).

  (** From the values B, k layers of at most w neurons give the values ys. *)
  Fixpoint reaches (w k : nat) B ys : Prop :=
    match k with
    | O => List.Forall (spans (among B)) ys
    | S k => exists l, (length l <= w)%nat /\ List.Forall (neuron B) l /\ reaches w k l ys
    end.

  Lemma reaches_layer l w k B ys :
    (length l <= w)%nat -> List.Forall (neuron B) l -> reaches w k l ys -> reaches w (S k) B ys.
  Proof. now exists l. Qed.

  Lemma spans_rebase B B' h : List.Forall (spans (among B')) B -> spans (among B) h ->
    spans (among B') h.
  Proof.
    rewrite List.Forall_forall. intros HB Hh.
    now apply (spans_trans _ _ _ Hh).
  Qed.

  Lemma neuron_rebase B B' h : List.Forall (spans (among B')) B -> neuron B h -> neuron B' h.
  Proof.
    intros HB (a & z & Ha & Hz & E).
    exists a, z. eauto using spans_rebase.
  Qed.

  Lemma reaches_from B B' w k ys : reaches w k B ys -> List.Forall (spans (among B')) B ->
    reaches w k B' ys.
  Proof.
    intros H HB. destruct k; simpl in *.
    - revert H. apply List.Forall_impl. intros h.
      now apply spans_rebase.
    - destruct H as (l & Hw & Hl & H). exists l. repeat split; auto.
      revert Hl. apply List.Forall_impl. intros h.
      now apply neuron_rebase.
  Qed.

  Lemma reaches_then ys w j k B zs : reaches w j B ys -> reaches w k ys zs ->
    reaches w (j + k) B zs.
  Proof.
    revert B.
    induction j; intros B H Hthen; [now apply (reaches_from ys)|].
    destruct H as (l & Hw & Hl & H). exists l. auto.
  Qed.

  Lemma reaches_to ys w k B zs : reaches w k B ys -> List.Forall (spans (among ys)) zs ->
    reaches w k B zs.
  Proof.
    intros H Hzs. rewrite <- (Nat.add_0_r k).
    now apply (reaches_then ys).
  Qed.

  Lemma reaches_wider w w' k B ys : reaches w k B ys -> (w <= w')%nat -> reaches w' k B ys.
  Proof.
    intros H Hle. revert B H. induction k; intros B H; [easy|].
    destruct H as (l & Hw & Hl & H). exists l.
    repeat split; auto; lia.
  Qed.

  Lemma spans_incl B B' : incl B B' -> List.Forall (spans (among B')) B.
  Proof.
    intros H. apply List.Forall_forall.
    intros h Hh. now apply spans_base, H.
  Qed.

  (** Two networks of one depth run side by side. *)
  Lemma reaches_beside w w' k B ys zs :
    reaches w k B ys -> reaches w' k B zs -> reaches (w + w') k B (ys ++ zs).
  Proof.
    revert B. induction k; intros B H H'; [now apply Forall_app|].
    destruct H as (l & Hw & Hl & H), H' as (l' & Hw' & Hl' & H').
    exists (l ++ l').
    rewrite app_length, Forall_app.
    repeat split; auto; [lia|].
    apply IHk; [apply (reaches_from l) | apply (reaches_from l')];
      auto using spans_incl with datatypes.
  Qed.

  Lemma reaches_nothing k : forall B, reaches 0 k B [].
  Proof. induction k; intros B; [constructor | now exists []]. Qed.

  Lemma reaches_family w k B n (f : nat -> X -> R) :
    (forall i, reaches w k B [f i]) -> reaches (n * w) k B (map f (seq 0 n)).
  Proof.
    intros H. generalize O.
    induction n; intros start; [apply reaches_nothing|].
    now apply (reaches_beside w (n * w) k B [f start]).
  Qed.

  Lemma neuron_intro a B z : In a allowed -> spans (among B) z ->
    neuron B (fun x => activate a (z x)).
  Proof. now exists a, z. Qed.

  (** * From values to weights *)

  Definition at_point (x : X) B : list R := map (fun h => h x) B.

  Lemma spans_peel b B z :
    spans (among (b :: B)) z -> exists c rest, spans (among B) rest /\
      forall x, z x = c * b x + rest x.
  Proof.
    induction 1 as [h [<-|Hh]|c|c f g h _ (cf & rf & Hf & Ef) _ (cg & rg & Hg & Eg) E].
    - exists 1, (fun _ => 0). split; [affine | intros; ring].
    - exists 0, h. split; [now apply spans_base | intros; ring].
    - exists 0, (fun _ => c). split; [affine | intros; ring].
    - exists (c * cf + cg), (fun x => c * rf x + rg x).
      split; [affine|].
      intros. rewrite E, Ef, Eg. ring.
  Qed.

  Lemma spans_row B : forall z, spans (among B) z ->
    exists r : row, length (snd r) = length B /\ forall x, affine r (at_point x B) = z x.
  Proof.
    induction B as [|b B IH]; intros z Hz.
    - enough (exists c, forall x, z x = c) as [c E].
      { exists (c, []). split; [easy|]. intros.
        rewrite E. unfold affine. simpl. ring. }
      induction Hz as [h []|c|c f g h _ [cf Ef] _ [cg Eg] E]; [now exists c|].
      exists (c * cf + cg). intros. now rewrite E, Ef, Eg.
    - apply spans_peel in Hz as (c & rest & ([bias weights] & Hlength & Erow)%IH & E).
      exists (bias, c :: weights). split; [simpl in *; lia|].
      intros. rewrite E, <- Erow. unfold affine. simpl. ring.
  Qed.

  (** Choose a piece of data for each value in a list. *)
  Lemma choose_each {A} (good : A -> Prop) (meaning : X -> A -> R) l :
    List.Forall (fun h => exists a, good a /\ forall x, meaning x a = h x) l ->
    exists data, length data = length l /\ (forall a, In a data -> good a) /\
                 forall x, map (meaning x) data = at_point x l.
  Proof.
    induction 1 as [|h l (a & Ha & E) _ (data & Hlength & Hgood & Edata)]; [now exists []|].
    exists (a :: data). simpl.
    repeat split; [lia | intros ? [<-|?]; auto |].
    intros. now rewrite E, Edata.
  Qed.

  Theorem realise w k : forall B ys, reaches w k B ys ->
    exists net, is_layered allowed (length B) w k net /\ length (readout net) = length ys /\
                forall x, run net (at_point x B) = at_point x ys.
  Proof.
    induction k; intros B ys H.
    - apply (List.Forall_impl _ (spans_row B)) in H.
      apply (choose_each _ (fun x r => affine r (at_point x B))) in H
        as (rows & Hlength & Hrows & E).
      now exists (Build_layered [] rows).
    - destruct H as (l & Hw & Hl & (net & (Hshape & Hdepth & Hlayers) & Houtputs & Erun)%IHk).
      destruct (choose_each (fun n : activation * row => In (fst n) allowed /\
        length (snd (snd n)) = length B)
                  (fun x n => activate (fst n) (affine (snd n) (at_point x B))) l)
        as (first & Hlength & Hfirst & E).
      { revert Hl. apply List.Forall_impl.
        intros h (a & z & Ha & (r & Hr & Er)%spans_row & Eh).
        exists (a, r). split; [easy|]. intros.
        simpl. now rewrite Er, Eh. }
      exists (Build_layered (first :: hidden net) (readout net)).
      split; [|split; [easy|]].
      + split; [|split]; simpl.
        * rewrite Hlength. split; [apply Hfirst | easy].
        * lia.
        * intros l' [<-|Hin]; [|auto]. split; [lia | apply Hfirst].
      + intros x. now rewrite <- Erun, <- E.
  Qed.
End Layers.

(** * Tactics for writing a layer down *)

Lemma Forall_family {A} (P : A -> Prop) n f :
  (forall i, (i < n)%nat -> P (f i)) -> List.Forall P (map f (seq 0 n)).
Proof.
  intros H.
  apply Forall_map, List.Forall_forall.
  intros i Hi%in_seq. apply H. lia.
Qed.

Lemma in_family {A} (f : nat -> A) n i h : (i < n)%nat -> f i = h -> In h (map f (seq 0 n)).
Proof. intros Hi <-. apply in_map, in_seq. lia. Qed.

(** Turn a claim about all of a list into one claim for each of its entries or families. *)
Ltac each :=
  repeat first [ apply List.Forall_nil | apply List.Forall_cons | apply Forall_app; split
               | apply Forall_family; intros ].

(** Find a value in a list of entries and families. *)
Ltac member :=
  lazymatch goal with
  | |- In _ (_ :: _) => first [left; reflexivity | right; member]
  | |- In _ (_ ++ _) => apply in_or_app; first [left; member | right; member]
  | |- In _ (map _ _) => eapply in_family; [eassumption | reflexivity]
  end.

Ltac from_previous := affine; try solve [apply spans_base; unfold among; member].

Ltac neurons :=
  each; cbv beta;
  (lazymatch goal with
   | |- neuron _ _ (fun x => relu (@?z x)) => apply (neuron_intro _ Relu _ z)
   | |- neuron _ _ (fun x => floor (@?z x)) => apply (neuron_intro _ Floor _ z)
   end; [simpl; tauto | from_previous]).

Ltac count_entries := repeat (rewrite ?app_length, ?map_length, ?seq_length; cbn [length]); lia.

(** The next layer computes the values l. *)
Ltac next_layer l := apply (reaches_layer _ l); [count_entries | neurons | ].

(** No layer is left, and the outputs are affine in the last one. *)
Ltac read_out := cbn [reaches]; each; from_previous.
