(** Theorem 1.2 and Corollary 1.4: networks that no short rational function follows. *)

From Exactnet Require Import Networks.Layers Cited.Sawtooth Cited.Logistic.

Definition tent_block (x : R) : R := relu (2 * relu x - 4 * relu (x - 1 / 2)).
Definition logistic_block (x : R) : R := activate (Rational [0; 4; -4] [1]) x.

Lemma iterate_block allowed w j (block : R -> R) k :
  (forall z : R -> R, reaches allowed w j [z] [fun x => block (z x)]) ->
  exists net, is_layered allowed 1 w (j * k) net /\ forall x, run net [x] = [Nat.iter k block x].
Proof.
  intros Hblock.
  assert (reaches allowed w (j * k) [fun x => x] [fun x => Nat.iter k block x])
    as (net & Hnet & _ & E)%realise; [|now exists net].
  induction k; [rewrite Nat.mul_0_r; simpl; read_out|].
  rewrite Nat.mul_succ_r.
  apply (reaches_then _ _ _ _ _ _ _ IHk), Hblock.
Qed.

Lemma far_weaken f f' t c c' :
  far_from_rationals f t c -> (forall x, 0 <= x <= 1 -> f' x = f x) -> c' <= c ->
    far_from_rationals f' t c'.
Proof.
  intros H E Hc p q Hlength Hq.
  destruct (H p q Hlength Hq) as (below & I & HI & Hlarge & Hbelow).
  exists below, I. split; [easy|].
  split; [lra|]. intros. rewrite E; auto.
Qed.

Lemma quarter_of_laps k : (3 <= k)%nat -> 8 <= 2 ^ k /\ INR (2 ^ (k - 2)) = 2 ^ k / 4.
Proof.
  intros Hk. split; [apply (Rle_pow 2) in Hk; lra|].
  replace k with (k - 2 + 2)%nat at 2 by lia.
  rewrite INR_two_pow, pow_add. field.
Qed.

Theorem rational_theorem_1_2_holds : rational_theorem_1_2.
Proof.
  intros k [HK Eterms]%quarter_of_laps.
  destruct (iterate_block [Relu] 2 2 tent_block k) as (net & Hnet & Erun).
  { intros z. unfold tent_block.
    next_layer [fun x => relu (z x); fun x => relu (z x - 1 / 2)].
    next_layer [fun x => relu (2 * relu (z x) - 4 * relu (z x - 1 / 2))].
    read_out. }
  exists net, (Nat.iter k tent_block).
  split; [easy|]. split; [easy|].
  apply (far_weaken _ _ _ _ _ (descartes_sawtooth_holds k _)).
  - clear. intros x Hx. induction k; [easy|].
    rewrite sawtooth_S. simpl. rewrite IHk.
    pose proof (sawtooth_range k x Hx). unfold tent_block, tent.
    rewrite (relu_id (sawtooth k x)), relu_id; by_cases.
  - unfold sawtooth_distance.
    rewrite Eterms, pow_add. right. field. lra.
Qed.

Theorem rational_corollary_1_4_holds : rational_corollary_1_4.
Proof.
  intros k Hk. destruct (quarter_of_laps k Hk) as [HK Eterms].
  destruct (iterate_block [Rational [0; 4; -4] [1]] 1 1 logistic_block k) as (net & Hnet & Erun).
  { intros z.
    apply (reaches_layer _ [fun x => logistic_block (z x)]); [easy | | read_out].
    each. apply neuron_intro; [now left | from_previous]. }
  exists net, (Nat.iter k logistic_block).
  rewrite Nat.mul_1_l in Hnet. split; [easy|].
  split; [easy|].
  apply (far_weaken _ _ _ _ _ (descartes_logistic_holds k _ ltac:(lia))).
  - clear. intros x _. induction k; [easy|].
    rewrite logistic_S, <- IHk.
    unfold Nat.iter at 1. simpl.
    unfold logistic_block at 1. simpl.
    fold (Nat.iter k logistic_block x). field.
  - (* The bound rises with the number of laps, so its value at 8 serves. *)
    unfold logistic_distance. rewrite Eterms.
    set (K := 2 ^ k) in *.
    assert (1 / (4 * K ^ 2 - 1) <= 1 / 255) by (apply div_le; nra).
    assert (K / 4 * K / (4 * (K ^ 2 - 1)) <= 4 / 63) by (apply div_le; nra).
    lra.
Qed.
