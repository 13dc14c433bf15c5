(** A mean value inequality for functions that are differentiable only along thick sets.

    A ReLU or root of a smooth function may switch on and off infinitely often, so a term need not
    be differentiable outside a finite set. But inside any thick set there is a smaller one on which
    no gate switches, and that is enough. This argument is derived here. *)

From Exactnet Require Export Basics.Calculus.

(** P has a point, and each of its points has others just to its right. *)
Definition thick (P : R -> Prop) :=
  (exists t, P t) /\ forall t delta, P t -> 0 < delta -> exists s, P s /\ t < s < t + delta.

Definition subset (P Q : R -> Prop) := forall t, P t -> Q t.

(** Any property is always true, or always false, on some thick subset. *)
Lemma thick_decide (A P : R -> Prop) :
  thick P -> exists Q, thick Q /\ subset Q P /\ (subset Q A \/ subset Q (fun t => ~ A t)).
Proof.
  intros HP.
  destruct (classic (exists t, P t /\ A t)) as [Hsome|Hnone].
  2: { exists P. split; [easy|]. split; [easy|].
       right. intros t Ht HA. eauto. }
  destruct (classic (exists t delta, P t /\ 0 < delta /\ forall s, P s -> t < s < t + delta ->
    ~ A s))
    as [(t & delta & Ht & Hdelta & Hgap)|Hnogap].
  - (* A fails on a stretch to the right of t, and P is thick on that stretch. *)
    exists (fun s => P s /\ t < s < t + delta).
    split; [split|split].
    + now apply HP.
    + intros s eta [Hs Hin] Heta.
      destruct (proj2 HP s (Rmin eta (t + delta - s)) Hs) as (u & Hu & Hclose); [by_cases|].
      exists u. repeat split; auto; by_cases.
    + now intros s [].
    + right. intros s []. auto.
  - (* There is no such stretch, so the points of P that satisfy A are thick. *)
    exists (fun s => P s /\ A s). split; [split|split].
    + easy.
    + intros t delta [Ht _] Hdelta. apply NNPP.
      intros Hno. apply Hnogap.
      exists t, delta. repeat split; auto.
      intros s Hs Hin HA. eauto.
    + now intros s [].
    + left. now intros s [].
Qed.

(** On Q, F agrees with a function whose derivative is D. *)
Definition derives_along (Q : R -> Prop) (F D : R -> R) :=
  exists G : R -> R, forall t, Q t -> G t = F t /\ is_derive G t (D t).

Lemma derives_along_subset P Q F D : derives_along P F D -> subset Q P -> derives_along Q F D.
Proof. intros [G HG] H. exists G. auto. Qed.

Section Records.
  Variables (H : R -> R) (a b : R).
  Hypothesis continuous_H : forall t, a <= t <= b -> continuity_pt H t.

  (** H never comes back down to its value at t. *)
  Definition record (t : R) := a <= t < b /\ forall s, t < s <= b -> H t < H s.

  (** The last point at or below the level y is a record. *)
  Lemma record_below u y :
    a <= u <= b -> H u <= y < H b -> exists t, record t /\ u <= t /\ H t <= y.
  Proof.
    intros Hu Hy.
    destruct (completeness (fun s => u <= s <= b /\ H s <= y)) as (t & Hupper & Hleast).
    { exists b. intros s Hs. lra. }
    { exists u. lra. }
    assert (Ht : u <= t <= b) by (split; [apply Hupper | apply Hleast; intros s]; lra).
    assert (Hlow : H t <= y).
    { (* Otherwise H is above y near t, and t is not the least upper bound. *)
      apply Rnot_lt_le. intros Habove.
      assert (Hc : continuity_pt H t) by (apply continuous_H; lra).
      destruct (proj1 (continuity_pt_iff H t) Hc (H t - y)) as (delta & Hdelta & Hnear); [lra|].
      enough (t <= t - delta) by lra. apply Hleast. intros s Hs.
      apply Rnot_lt_le. intros Hlate. pose proof (Hupper s Hs).
      assert (Rabs (H s - H t) < H t - y) by (apply Hnear; by_cases).
      by_cases. }
    exists t. repeat split; try lra.
    - destruct (Req_dec t b); [subst|]; lra.
    - intros s Hs. apply Rnot_le_lt. intros Hback.
      enough (s <= t) by lra. apply Hupper. lra.
  Qed.

  Lemma records_thick : a <= b -> H a < H b -> thick record.
  Proof.
    intros Hab Hrise. split.
    { destruct (record_below a (H a)) as (t & Ht & _); eauto; lra. }
    intros t delta [Ht Hrecord] Hdelta.
    (* Past c, H stays above its value at some point m, which is above H t. *)
    assert (exists c, t < c <= b /\ c <= t + delta) as (c & Hc & Hsoon).
    { exists (Rmin (t + delta) b). by_cases. }
    destruct (continuity_ab_min H c b) as (m & Hmin & Hm);
      [lra | intros; apply continuous_H; lra |].
    assert (H t < H m) by (apply Hrecord; lra).
    (* Just right of t, H is still below that, so its last visit there comes before c. *)
    assert (Hct : continuity_pt H t) by (apply continuous_H; lra).
    destruct (proj1 (continuity_pt_iff H t) Hct (H m - H t)) as (eta & Heta & Hnear); [lra|].
    assert (exists u, t < u <= c /\ Rabs (u - t) < eta) as (u & Hu & Hlow%Hnear).
    { exists (Rmin (t + eta / 2) c). by_cases. }
    assert (H u < H m) by by_cases.
    assert (H m <= H b) by (apply Hmin; lra).
    destruct (record_below u (H u)) as (s & Hs & Hus & Hlevel); [lra | lra |].
    exists s. split; [easy|]. split; [lra|].
    apply Rnot_le_lt. intros Hlate.
    destruct Hs as [Hs _].
    assert (H m <= H s) by (apply Hmin; lra).
    lra.
  Qed.
End Records.

Theorem thick_mean_value (F D : R -> R) a b c :
  a <= b -> (forall t, a <= t <= b -> continuity_pt F t /\ D t <= c) ->
  (forall P, thick P -> subset P (fun t => a <= t <= b) ->
     exists Q, thick Q /\ subset Q P /\ derives_along Q F D) ->
  F b - F a <= c * (b - a).
Proof.
  intros [Hab| ->] HF Halong; [|lra].
  apply Rnot_lt_le. intros Hsteep.
  (* Tilt F by a slope between c and its mean slope. It still rises, so its records are thick. *)
  assert (exists slope, c < slope /\ slope * (b - a) < F b - F a) as (slope & Hslope & Hrise).
  { apply Rlt_div_r in Hsteep; [|lra].
    exists ((c + (F b - F a) / (b - a)) / 2).
    split; [|apply Rlt_div_r]; lra. }
  set (H := fun t => F t - slope * t).
  destruct (Halong (record H a b)) as (Q & [[t Ht] Hthick] & Hrecords & G & HG).
  { apply records_thick; unfold H; try lra. intros t Ht.
    apply continuity_pt_minus; [now apply HF | reg]. }
  { intros t [Ht _]. lra. }
  (* Along Q the tilted function falls, so a nearby point of Q contradicts the record at t. *)
  destruct (HG t Ht) as [Et Hderive%is_derive_Reals], (Hrecords t Ht) as [Hin Hrecord].
  destruct (HF t) as [_ HD]; [lra|].
  destruct (Hderive (slope - c)) as [delta Hdelta]; [lra|].
  destruct (Hthick t delta Ht (cond_pos delta)) as (s & Hs & Hclose).
  destruct (HG s Hs) as [Es _], (Hrecords s Hs) as [Hsin _].
  assert (Hquotient : (F s - F t) / (s - t) < slope).
  { specialize (Hdelta (s - t)).
    replace (t + (s - t)) with s in Hdelta by ring.
    rewrite Es, Et in Hdelta.
    lapply Hdelta; [|lra].
    rewrite Rabs_pos_eq by lra.
    intros Hbound. lapply Hbound; [|lra].
    intros Hnear%Rabs_def2. lra. }
  apply Rlt_div_l in Hquotient; [|lra].
  assert (H t < H s) by (apply Hrecord; lra).
  unfold H in *. lra.
Qed.
