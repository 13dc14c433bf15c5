(** The five steps that a certificate for extraction-induction replays.

    Lemmas 3.1 and 3.2 are proved without assuming them. They are here so that the kernel's own
    wording of each step can be compared with one that is proved. *)

From Exactnet Require Import FloorRelu.Extraction.

Definition is_integer (x : R) := exists z, x = IZR z.

Lemma floor_integer n y : is_integer n -> n <= y < n + 1 -> floor y = n.
Proof.
  intros [z ->] H. unfold floor. f_equal.
  apply Raux.Zfloor_imp. now rewrite plus_IZR.
Qed.

Definition block_step (base step head block tail : R) :=
  is_integer base /\ is_integer head /\ is_integer block /\ base * step = 1 /\ 0 < step /\
  0 <= block <= base - 1 /\ 0 <= tail < 1 ->
  let y := head + (block + tail) * step in
  relu (floor (base * y) * step - floor y) = block * step.

Lemma block_step_true base step head block tail : block_step base step head block tail.
Proof.
  intros (Hbase & Hhead & Hblock & E & Hstep & Hrange & Htail) y.
  assert (base * y = base * head + block + tail) by (unfold y; nra).
  rewrite (floor_integer head y), (floor_integer (base * head + block)); try (easy || lra).
  - replace (_ - head) with (block * step)
      by (rewrite Rmult_plus_distr_r, (Rmult_comm base), Rmult_assoc, E; ring).
    apply relu_id. nra.
  - destruct Hbase as [a ->], Hhead as [b ->], Hblock as [c ->].
    exists (a * b + c)%Z. now rewrite plus_IZR, mult_IZR.
  - unfold y. nra.
Qed.

Definition gate_step (side : R -> Prop) (result : R -> R) (delta steep value offset : R) :=
  delta * steep = 1 /\ 0 < delta /\ 1 <= steep /\ 0 <= value <= 1 - delta /\ side offset ->
  let x := value + offset in
  relu (relu x - relu ((x + delta - 1) * steep)) = result value.

Definition open_gate_step := gate_step (fun offset => offset = 0) (fun value => value).
Definition early_gate_step := gate_step (fun offset => offset <= -1) (fun _ => 0).
Definition late_gate_step := gate_step (fun offset => 1 <= offset) (fun _ => 0).

Lemma gate_step_from_window (side : R -> Prop) result delta steep value offset :
  (0 < delta -> 0 <= value <= 1 - delta -> side offset ->
   window delta (value + offset) = result value) ->
  gate_step side result delta steep value offset.
Proof.
  intros H (E & Hdelta & _ & Hvalue & Hside).
  replace steep with (/ delta); [now apply H|].
  apply (Rmult_eq_reg_l delta); [rewrite E; field|]; lra.
Qed.

Lemma open_gate_step_true delta steep value offset : open_gate_step delta steep value offset.
Proof.
  apply gate_step_from_window. intros. rewrite window_open; lra.
Qed.

Lemma early_gate_step_true delta steep value offset : early_gate_step delta steep value offset.
Proof. apply gate_step_from_window. intros. apply window_shut; lra. Qed.

Lemma late_gate_step_true delta steep value offset : late_gate_step delta steep value offset.
Proof. apply gate_step_from_window. intros. apply window_shut; lra. Qed.

Definition index_step (length share q r : R) :=
  is_integer q /\ length * share = 1 /\ 0 < share /\ 0 <= q /\ 0 <= r <= length - 1 ->
  let m := q * length + r + 1 in
  let found := floor ((m - 1) * share) in
  relu (found + 1) = q + 1 /\ relu (m - found * length) = r + 1.

Lemma index_step_true length share q r : index_step length share q r.
Proof.
  intros (Hq & E & Hshare & Hpos & Hr) m found.
  assert ((m - 1) * share = q + r * share) by (unfold m; nra).
  replace found with q by (symmetry; apply floor_integer; [easy | nra]).
  unfold m. rewrite !relu_id; lra.
Qed.
