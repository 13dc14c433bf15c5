(** Lemmas 3.1 to 3.3: squares, products and powers on [0,1]. Each [relu] is one node. *)

From Exactnet Require Export Networks.Assembly Rational.Levels.

(** * The recipe *)

Definition tooth (t : R) : R := 2 * relu t - 4 * relu (t - 1 / 2).
Definition teeth (i : nat) (x : R) : R := Nat.iter i tooth x.
Fixpoint square (m : nat) (x : R) : R :=
  match m with O => x | S i => square i x - teeth m x / 4 ^ m end.

Definition clip (low high z : R) : R :=
  low + (high - low) * relu (1 - relu (1 - (z - low) / (high - low))).
Definition multiply (m : nat) (x y : R) : R :=
  clip 0 1 (2 * (square m ((x + y) / 2) - square m (x / 2) - square m (y / 2))).

Fixpoint power (m : nat) (y : positive) (x : R) : R :=
  match y with
  | xH => x
  | xO y => relu (square m (power m y x))
  | xI y => multiply m (relu (square m (power m y x))) x
  end.

(** * What it computes *)

Lemma tooth_step t : 0 <= t <= 1 -> 0 <= tooth t <= 1 /\
  4 * (t * (1 - t)) = tooth t + tooth t * (1 - tooth t).
Proof. unfold tooth. by_cases. Qed.

Lemma square_exact m x :
  0 <= x <= 1 ->
  0 <= teeth m x <= 1 /\ square m x <= x /\ square m x
    = x ^ 2 + teeth m x * (1 - teeth m x) / 4 ^ m.
Proof.
  intros Hx. induction m as [|m (Ht & Hle & E)]; [simpl; lra|].
  cbn [square]. change (teeth (S m) x) with (tooth (teeth m x)).
  destruct (tooth_step _ Ht) as [Hrange Etooth].
  split; [easy|]. split.
  - pose proof (div_nonneg _ _ (proj1 Hrange) (four_pow_pos (S m))).
    lra.
  - rewrite E. pose proof (four_pow_pos m).
    replace (teeth m x * _) with (4 * (teeth m x * (1 - teeth m x)) / 4) by field.
    rewrite Etooth. simpl. field. lra.
Qed.

Lemma square_close m x : 0 <= x <= 1 -> 0 <= square m x <= x /\
  0 <= square m x - x ^ 2 <= / 4 ^ m / 4.
Proof.
  intros (Ht & Hle & E)%(square_exact m).
  pose proof (unit_error_pos m).
  pose proof (pow2_ge_0 x).
  assert (0 <= teeth m x * (1 - teeth m x) <= 1 / 4)
    by (pose proof (pow2_ge_0 (2 * teeth m x - 1)); nra).
  unfold Rdiv in *. nra.
Qed.

Lemma square_zero m : square m 0 = 0.
Proof. pose proof (square_close m 0). lra. Qed.

(** Clipping stays in the interval, and moves z no further from a target inside it. *)
Lemma clip_close low high z target :
  low <= target <= high ->
  low <= clip low high z <= high /\ Rabs (clip low high z - target) <= Rabs (z - target).
Proof.
  intros Htarget. unfold clip.
  destruct (Req_dec high low) as [->|Hne].
  { rewrite Rminus_diag_eq, Rmult_0_l by easy. by_cases. }
  set (u := (z - low) / (high - low)).
  assert (z = low + (high - low) * u) by (unfold u; field; lra).
  assert (u <= 0 /\ z <= low \/ 0 <= u <= 1 /\ low <= z <= high \/ 1 <= u /\ high <= z) as [?|[?|?]]
    by nra.
  - rewrite (relu_id (1 - u)), relu_zero by lra. by_cases.
  - rewrite (relu_id (1 - u)), relu_id by lra. by_cases.
  - rewrite (relu_zero (1 - u)), relu_id by lra. by_cases.
Qed.

Lemma clip_within low high z target e :
  low <= target <= high -> Rabs (z - target) <= e ->
  low <= clip low high z <= high /\ Rabs (clip low high z - target) <= e.
Proof. intros H%(clip_close _ _ z). lra. Qed.

Lemma multiply_close m x y :
  0 <= x <= 1 -> 0 <= y <= 1 -> 0 <= multiply m x y <= 1 /\
    Rabs (multiply m x y - x * y) <= / 4 ^ m.
Proof.
  intros Hx Hy. apply clip_within; [nra|].
  apply Rabs_le_between.
  pose proof (square_close m ((x + y) / 2)).
  pose proof (square_close m (x / 2)).
  pose proof (square_close m (y / 2)). lra.
Qed.

(** The other factor may be any real number. The switch of Lemma 3.7 needs that. *)
Lemma multiply_zero m x y : x = 0 \/ y = 0 -> multiply m x y = 0.
Proof.
  intros H. unfold multiply. replace (2 * _) with 0.
  - destruct (clip_close 0 1 0 0); by_cases.
  - destruct H; subst; rewrite ?Rplus_0_l, ?Rplus_0_r; replace (0 / 2) with 0
      by lra; rewrite square_zero; ring.
Qed.

(** v stands for a product of n numbers in [0,1], and errs by at most n - 1 units. *)
Definition product_of (m : nat) (n v target : R) :=
  0 <= v <= 1 /\ 0 <= target <= 1 /\ Rabs (v - target) <= (n - 1) * / 4 ^ m.

Lemma product_of_one m x : 0 <= x <= 1 -> product_of m 1 x x.
Proof. unfold product_of. by_cases. Qed.

Lemma product_of_step m a b u v s t w :
  product_of m a u s -> product_of m b v t -> 0 <= w <= 1 /\ Rabs (w - u * v) <= / 4 ^ m ->
  product_of m (a + b) w (s * t).
Proof.
  intros (Hu & Hs & Eu) (Hv & Ht & Ev) [Hw Ew].
  split; [easy|].
  split; [clear - Hs Ht; nra|].
  apply (abs_mult_le v _ 1) in Eu; [|apply Rabs_le_between; lra].
  apply (abs_mult_le s _ 1) in Ev; [|apply Rabs_le_between; lra].
  apply Rabs_le_between in Eu, Ev, Ew.
  apply Rabs_le_between. lra.
Qed.

Lemma product_of_multiply m a b u v s t :
  product_of m a u s -> product_of m b v t -> product_of m (a + b) (multiply m u v) (s * t).
Proof.
  intros Hu Hv.
  apply (product_of_step _ _ _ _ _ _ _ _ Hu Hv), multiply_close; [apply Hu | apply Hv].
Qed.

Lemma product_of_square m a u s : product_of m a u s ->
  product_of m (a + a) (relu (square m u)) (s * s).
Proof.
  intros Hu.
  apply (product_of_step _ _ _ _ _ _ _ _ Hu Hu).
  destruct Hu as [Hu _].
  pose proof (square_close m u Hu).
  rewrite relu_id by lra.
  split; [|apply Rabs_le_between]; lra.
Qed.

Lemma power_close m y x : 0 <= x <= 1 ->
  product_of m (INR (Pos.to_nat y)) (power m y x) (x ^ Pos.to_nat y).
Proof.
  intros Hx%(product_of_one m). induction y; cbn [power].
  - replace (Pos.to_nat y~1) with (Pos.to_nat y + Pos.to_nat y + 1)%nat by lia.
    rewrite !plus_INR, !pow_add, pow_1.
    now apply product_of_multiply; [apply product_of_square|].
  - replace (Pos.to_nat y~0) with (Pos.to_nat y + Pos.to_nat y)%nat by lia.
    rewrite plus_INR, pow_add. now apply product_of_square.
  - now rewrite Pos2Nat.inj_1, pow_1.
Qed.

(** * Its nodes *)

Lemma build_square s k m u :
  has s k u -> builds s (2 * m) (fun s' => has s' (k + m) (fun x => square m (u x))).
Proof.
  intros Hu.
  assert (H : builds s (2 * m) (fun s' => has s' (k + m) (fun x => square m (u x)) /\
                                          has s' (k + m) (fun x => teeth m (u x)))).
  { induction m; [apply builds_done; simpl; split; available|].
    build IHm as s1 Hkeeps [Hsquare Hteeth].
    build (build_relu _ (k + m) (fun x => teeth m (u x))).
    build (build_relu _ (k + m) (fun x => teeth m (u x) - 1 / 2)).
    apply builds_done. cbn [square].
    change (teeth (S m)) with (fun x => tooth (teeth m x)).
    unfold tooth. split; available. }
  build H as s1 Hkeeps [Hsquare _]. built.
Qed.

Lemma build_clip s k low high u : has s k u ->
  builds s 2 (fun s' => has s' (k + 2) (fun x => clip low high (u x))).
Proof.
  intros Hu. unfold clip.
  build (build_relu _ k (fun x => 1 - (u x - low) / (high - low))).
  build (build_relu _ (k + 1) (fun x => 1 - relu (1 - (u x - low) / (high - low)))).
  built.
Qed.

(** Products with one second factor share its square. *)
Lemma build_multiply_shared s k m u v :
  has s k u -> has s k v -> has s (k + m) (fun x => square m (v x / 2)) ->
  builds s (4 * m + 2) (fun s' => has s' (k + m + 2) (fun x => multiply m (u x) (v x))).
Proof.
  intros Hu Hv Hshared.
  build (build_square _ k m (fun x => (u x + v x) / 2)).
  build (build_square _ k m (fun x => u x / 2)).
  eapply builds_more; [apply build_clip; available | lia].
Qed.

Lemma build_multiply s k m u v :
  has s k u -> has s k v ->
  builds s (6 * m + 2) (fun s' => has s' (k + m + 2) (fun x => multiply m (u x) (v x))).
Proof.
  intros Hu Hv. build (build_square _ k m (fun x => v x / 2)).
  eapply builds_more; [now apply build_multiply_shared | lia].
Qed.

Lemma build_squared s k m u :
  has s k u -> builds s (2 * m + 1) (fun s' => has s' (k + m + 1) (fun x => relu (square m (u x)))).
Proof.
  intros Hu. build (build_square _ k m u).
  eapply builds_more; [now apply build_relu | lia].
Qed.

Lemma build_power s k m y u :
  has s k u -> builds s (power_cost (2 * m + 1) (6 * m + 2) y)
                 (fun s' => has s' (k + power_cost (m + 1) (m + 2) y) (fun x => power m y (u x))).
Proof.
  intros Hu. induction y; cbn [power power_cost]; [| | built].
  all: build IHy; set (l := (k + power_cost (m + 1) (m + 2) y)%nat) in *.
  all: build (build_squared _ l m (fun x => power m y (u x))).
  - build (build_multiply _ (l + m + 1) m (fun x => relu (square m (power m y (u x)))) u).
    built.
  - built.
Qed.

Lemma power_cost_le a b y : (power_cost a b y <= Nat.log2 (Pos.to_nat y) * (a + b))%nat.
Proof.
  induction y; cbn [power_cost]; [| | lia].
  - replace (Pos.to_nat y~1) with (2 * Pos.to_nat y + 1)%nat by lia.
    rewrite Nat.log2_succ_double; lia.
  - rewrite Pos2Nat.inj_xO, Nat.log2_double; lia.
Qed.

Lemma power_cost_within a b y n : (Pos.to_nat y <= n)%nat ->
  (power_cost a b y <= Nat.log2 n * (a + b))%nat.
Proof.
  intros H%Nat.log2_le_mono.
  pose proof (power_cost_le a b y). nia.
Qed.

(** * The lemmas *)

Lemma finish_one_input b (h : R -> R) :
  (forall s u, has s 0 u -> builds s (fst b) (fun s' => has s' (snd b) (fun x => h (u x)))) ->
  exists g, meets 1 b g /\ forall x, output1 g x = h x.
Proof.
  intros H.
  destruct (finish 1 (fst b) (snd b) (fun x => h (x O))) as (g & Hg & E); [auto|].
  exists g. split; [easy|]. intros. apply E.
Qed.

Theorem rational_lemma_3_1_holds : rational_lemma_3_1.
Proof.
  intros eps Heps.
  pose proof (levels_enough (1 / 4) eps Heps) as Henough.
  replace (1 / 4 / eps) with (1 / (4 * eps)) in Henough by (field; lra).
  set (m := levels _) in *.
  destruct (finish_one_input (square_budget eps) (square m)) as (g & Hg & E).
  { intros s u. apply (build_square s 0). }
  exists g. split; [easy|].
  split; [rewrite E; apply square_zero|].
  intros x Hx. rewrite E.
  pose proof (square_close m x Hx).
  split; [|apply Rabs_le_between]; lra.
Qed.

Definition scaled_product (m : nat) (B x y : R) : R := B * B * multiply m (x / B) (y / B).

Theorem rational_lemma_3_2_holds : rational_lemma_3_2.
Proof.
  intros eps B Heps HB.
  pose proof (levels_enough (B * B) eps Heps) as Henough.
  set (m := levels _) in *.
  destruct (finish 2 (6 * m + 2) (m + 2) (fun x => scaled_product m B (x 0%nat) (x 1%nat)))
    as (g & Hg & E).
  { intros s Hinputs.
    pose proof (Hinputs 0%nat ltac:(lia)).
    pose proof (Hinputs 1%nat ltac:(lia)).
    unfold scaled_product.
    build (build_multiply _ 0 m (fun x => x 0%nat / B) (fun x => x 1%nat / B)).
    built. }
  exists g. split; [easy|].
  split; intros x Hx; rewrite E; unfold scaled_product.
  - rewrite multiply_zero; [ring|]. destruct Hx as [-> | ->]; lra.
  - destruct (multiply_close m (x 0%nat / B) (x 1%nat / B)) as [Hrange Hclose%Rabs_le_between].
    1,2: apply div_in_unit; auto.
    replace (x 0%nat * x 1%nat) with (B * B * (x 0%nat / B * (x 1%nat / B))) by (field; lra).
    assert (0 < B * B) by nra.
    set (area := B * B) in *.
    split; [|apply Rabs_le_between]; nra.
Qed.

Theorem rational_lemma_3_3_holds : rational_lemma_3_3.
Proof.
  intros eps y Heps.
  pose proof (levels_enough (IZR (Zpos y) - 1) eps Heps) as Henough.
  set (m := levels _) in *.
  destruct (finish_one_input (power_budget y eps) (power m y)) as (g & Hg & E).
  { intros s u. apply (build_power s 0). }
  exists g. split; [easy|].
  intros x (Hrange & _ & Hclose)%(power_close m y).
  rewrite E.
  rewrite INR_IZR_INZ, positive_nat_Z in Hclose. lra.
Qed.
