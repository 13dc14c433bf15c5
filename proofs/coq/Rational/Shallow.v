(** Proposition 1.5: small ReLU networks are far from 1/x on [1/2, 3/4]. *)

From Exactnet Require Import Cited.FewPieces Cited.Convexity.

Lemma reciprocal_curved x :
  1 / 2 <= x <= 3 / 4 ->
  is_derive Rinv x (- / x ^ 2) /\ is_derive (fun x => - / x ^ 2) x (2 / x ^ 3) /\
    128 / 27 <= 2 / x ^ 3.
Proof.
  intros Hx.
  split; [|split]; [auto_derive; [nra | field; lra] .. |].
  assert (x ^ 3 <= (3 / 4) ^ 3) by (apply pow_incr; lra).
  apply le_div; [apply pow_lt|]; lra.
Qed.

Lemma most_pieces_le l m : (1 <= l)%nat -> (1 <= m)%nat -> most_pieces l m <= (2 * INR m) ^ l.
Proof.
  intros Hl%INR_ge_1 Hm%INR_ge_1.
  eapply Rle_trans; [apply floor_bounds|].
  apply pow_incr.
  assert (0 <= INR m / INR l <= INR m) by (split; [apply le_div | apply div_le]; nra).
  lra.
Qed.

(** The paper's hypothesis, solved for eps. *)
Lemma hypothesis_solved l m eps :
  (1 <= l)%nat -> (1 <= m)%nat -> 0 < eps -> INR m < Rpower (27648 * eps) (- / (2 * INR l)) / 2 ->
  ((2 * INR m) ^ l) ^ 2 < / (27648 * eps).
Proof.
  intros Hl%INR_ge_1 Hm%INR_ge_1 Heps H.
  rewrite <- pow_mult, <- Rpower_pow, mult_INR by lra.
  eapply Rlt_le_trans;
    [apply (Rlt_Rpower_l _ (Rpower (27648 * eps) (- / (2 * INR l)))); simpl; lra|].
  rewrite Rpower_mult.
  replace (- _ * _) with (- (1)) by (simpl; field; lra).
  rewrite Rpower_Ropp, Rpower_1; lra.
Qed.

Theorem rational_proposition_1_5_holds : rational_proposition_1_5.
Proof.
  intros l m g eps Hl Hm Heps Hg Hfew%hypothesis_solved; auto.
  destruct (few_pieces_holds l m g (1 / 2) (3 / 4) Hl Hg) as (n & Hn & Hcut); [lra|].
  destruct (pieces_miss_convex_holds Rinv (fun x => - / x ^ 2) (fun x => 2 / x ^ 3) (output1 g)
              (1 / 2) (3 / 4) (128 / 27) n) as (I & HI & Hfar);
                [lra | lra | apply reciprocal_curved | easy |].
  exists I. split; [easy|]. eapply Rlt_le_trans; [|exact Hfar].
  assert (1 <= INR n) by (destruct n; [simpl in Hcut; lra | apply INR_ge_1; lia]).
  pose proof (most_pieces_le l m Hl Hm).
  assert (Hsquare : INR n ^ 2 < 1 / (27648 * eps)) by nra.
  apply Rlt_div_r in Hsquare; [|lra].
  apply Rlt_div_r; nra.
Qed.
