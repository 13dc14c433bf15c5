(** Facts about quotients, ReLU, floor, exp, and finite sums and products. *)

From Coq Require Export Lra Lia Classical.
From Exactnet Require Export Statements.

(** Coquelicot loads ssreflect, which stops Coq from enforcing bullets. *)
#[export] Set Bullet Behavior "Strict Subproofs".

(** Decide a linear goal with absolute values, ReLUs, minima and maxima, by trying each case. *)
Ltac by_cases :=
  unfold relu, Rmax, Rmin, Rabs in *;
  repeat match goal with
         | |- context [Rle_dec ?a ?b] => destruct (Rle_dec a b)
         | |- context [Rcase_abs ?a] => destruct (Rcase_abs a)
         | _ : context [Rle_dec ?a ?b] |- _ => destruct (Rle_dec a b)
         | _ : context [Rcase_abs ?a] |- _ => destruct (Rcase_abs a)
         end;
  lra.

(** * Quotients and powers *)

Lemma div_le a b c : 0 < c -> a <= b * c -> a / c <= b.
Proof. intros. apply Rle_div_l; lra. Qed.

Lemma le_div a b c : 0 < c -> a * c <= b -> a <= b / c.
Proof. intros. apply (Rle_div_r a b c); lra. Qed.

Lemma div_le_div a b c d : 0 < b -> 0 < d -> a * d <= c * b -> a / b <= c / d.
Proof.
  intros Hb Hd H. apply div_le; [lra|].
  replace (c / d * b) with (c * b / d) by (field; lra).
  now apply le_div.
Qed.

Lemma div_nonneg a b : 0 <= a -> 0 < b -> 0 <= a / b.
Proof. intros. apply le_div; lra. Qed.

Lemma div_in_unit a b : 0 < b -> 0 <= a <= b -> 0 <= a / b <= 1.
Proof. split; [apply le_div | apply div_le]; lra. Qed.

Lemma two_pow_pos n : 0 < 2 ^ n.
Proof. apply pow_lt. lra. Qed.

Lemma two_pow_ge_1 n : 1 <= 2 ^ n.
Proof. apply pow_R1_Rle. lra. Qed.

Lemma INR_two_pow n : INR (2 ^ n) = 2 ^ n.
Proof. now rewrite pow_INR. Qed.

Lemma INR_ge_1 n : (1 <= n)%nat -> 1 <= INR n.
Proof. apply (le_INR 1). Qed.

Lemma INR_gap a b : (a < b)%nat -> INR a + 1 <= INR b.
Proof. rewrite <- S_INR. apply le_INR. Qed.

Lemma nat_pow_pos a n : (1 <= a)%nat -> (1 <= a ^ n)%nat.
Proof. induction n; simpl; nia. Qed.

Lemma pow_in_unit x n : 0 <= x <= 1 -> 0 <= x ^ n <= 1.
Proof. induction n; simpl; nra. Qed.

Lemma pow_falls x m n : 0 <= x <= 1 -> (m <= n)%nat -> x ^ n <= x ^ m.
Proof.
  intros Hx H. induction H as [|n _ IH]; simpl; [lra|].
  pose proof (pow_in_unit x n Hx). nra.
Qed.

Lemma sign_cases n : (-1) ^ n = 1 \/ (-1) ^ n = -1.
Proof. induction n; simpl; lra. Qed.

Lemma abs_mult_le a b A B : Rabs a <= A -> Rabs b <= B -> Rabs (a * b) <= A * B.
Proof.
  intros. rewrite Rabs_mult.
  apply Rmult_le_compat; auto using Rabs_pos.
Qed.

(** * ReLU and floor *)

Lemma relu_id z : 0 <= z -> relu z = z.
Proof. by_cases. Qed.

Lemma relu_zero z : z <= 0 -> relu z = 0.
Proof. by_cases. Qed.

Lemma floor_bounds z : floor z <= z < floor z + 1.
Proof. split; [apply Raux.Zfloor_lb | apply Raux.Zfloor_ub]. Qed.

Lemma Zfloor_nat n z : INR n <= z < INR n + 1 -> Raux.Zfloor z = Z.of_nat n.
Proof.
  intros. apply Raux.Zfloor_imp.
  now rewrite plus_IZR, <- INR_IZR_INZ.
Qed.

Lemma floor_nat n z : INR n <= z < INR n + 1 -> floor z = INR n.
Proof.
  intros H. unfold floor.
  now rewrite (Zfloor_nat n z H), INR_IZR_INZ.
Qed.

Lemma whole_part z : 0 <= z -> exists n, INR n <= z < INR n + 1.
Proof.
  intros Hz. exists (Z.to_nat (Raux.Zfloor z)).
  rewrite INR_IZR_INZ, Z2Nat.id by now apply Raux.Zfloor_lub.
  apply floor_bounds.
Qed.

Lemma round_up_le z n : (round_up z <= n)%nat <-> z <= INR n.
Proof.
  unfold round_up. rewrite INR_IZR_INZ. split; intros H.
  - apply Rle_trans with (1 := Raux.Zceil_ub z), IZR_le. lia.
  - apply Raux.Zceil_glb in H. lia.
Qed.

Lemma round_up_ge z : z <= INR (round_up z).
Proof. now apply round_up_le. Qed.

Lemma round_up_lt z : 0 <= z -> INR (round_up z) <= z + 1.
Proof.
  intros Hz. destruct (whole_part z Hz) as [n Hn].
  apply Rle_trans with (INR (S n)); [apply le_INR, round_up_le|]; rewrite S_INR; lra.
Qed.

(** * The exponential *)

Lemma exp_le x y : x <= y -> exp x <= exp y.
Proof. apply Raux.exp_le. Qed.

Lemma exp_pow x n : exp x ^ n = exp (INR n * x).
Proof.
  rewrite <- Rpower_pow by apply exp_pos.
  unfold Rpower. now rewrite ln_exp.
Qed.

Lemma exp_le_inverse z : z < 1 -> exp z <= / (1 - z).
Proof.
  intros Hz. rewrite <- (Rinv_inv (exp z)), <- exp_Ropp.
  apply Rinv_le_contravar; [lra | apply (exp_ineq1_le (- z))].
Qed.

Lemma ln_nonneg x : 1 <= x -> 0 <= ln x.
Proof. intros. rewrite <- ln_1. apply ln_le; lra. Qed.

(** * Sums and products over 0, ..., n - 1 *)

Lemma sum_ext n f g : (forall i, (i < n)%nat -> f i = g i) -> sum n f = sum n g.
Proof. induction n; simpl; intros H; [easy|]. rewrite IHn, H; auto. Qed.

Lemma sum_le n f g : (forall i, (i < n)%nat -> f i <= g i) -> sum n f <= sum n g.
Proof. induction n; simpl; intros H; [lra|]. apply Rplus_le_compat; auto. Qed.

Lemma sum_const n c : sum n (fun _ => c) = INR n * c.
Proof. induction n; [simpl; lra|]. rewrite S_INR. simpl. lra. Qed.

Lemma sum_zero n f : (forall i, (i < n)%nat -> f i = 0) -> sum n f = 0.
Proof. intros H. rewrite (sum_ext _ _ _ H), sum_const. ring. Qed.

Lemma sum_nonneg n f : (forall i, (i < n)%nat -> 0 <= f i) -> 0 <= sum n f.
Proof. intros H. apply sum_le in H. rewrite sum_const in H. lra. Qed.

Lemma sum_plus n f g : sum n (fun i => f i + g i) = sum n f + sum n g.
Proof. induction n; simpl; lra. Qed.

Lemma sum_scale n c f : sum n (fun i => c * f i) = c * sum n f.
Proof. induction n; simpl; [|rewrite IHn]; ring. Qed.

Lemma sum_split a b f : sum (a + b) f = sum a f + sum b (fun i => f (a + i)%nat).
Proof. induction b; [rewrite Nat.add_0_r | rewrite Nat.add_succ_r]; simpl; lra. Qed.

Lemma sum_first n f : sum (S n) f = f O + sum n (fun i => f (S i)).
Proof. rewrite (sum_split 1 n). simpl. ring. Qed.

Lemma sum_single n f k :
  (k < n)%nat -> (forall i, (i < n)%nat -> i <> k -> f i = 0) -> sum n f = f k.
Proof.
  induction n; intros Hk H; [lia|]. simpl.
  destruct (Nat.eq_dec k n) as [->|Hne].
  - rewrite sum_zero; [ring|]. intros. apply H; lia.
  - rewrite IHn, (H n); auto; try lia. ring.
Qed.

Lemma sum_telescope n f : sum n (fun i => f i - f (S i)) = f O - f n.
Proof. induction n; simpl; lra. Qed.

Lemma sum_close n f g e :
  (forall i, (i < n)%nat -> Rabs (f i - g i) <= e i) -> Rabs (sum n f - sum n g) <= sum n e.
Proof.
  induction n; simpl; intros H; [by_cases|].
  assert (Rabs (sum n f - sum n g) <= sum n e) by auto.
  specialize (H n (le_n _)). clear IHn. by_cases.
Qed.

Lemma product_ext n f g : (forall i, (i < n)%nat -> f i = g i) -> product n f = product n g.
Proof. induction n; simpl; intros H; [easy|]. rewrite IHn, H; auto. Qed.

Lemma product_le n f g :
  (forall i, (i < n)%nat -> 0 <= f i <= g i) -> 0 <= product n f <= product n g.
Proof.
  induction n; simpl; intros H; [lra|].
  assert (0 <= product n f <= product n g) by auto.
  specialize (H n (le_n _)). nra.
Qed.

Lemma product_pos n f : (forall i, (i < n)%nat -> 0 < f i) -> 0 < product n f.
Proof. induction n; simpl; intros H; [lra|]. apply Rmult_lt_0_compat; auto. Qed.

Lemma product_const n c : product n (fun _ => c) = c ^ n.
Proof. induction n; simpl; [|rewrite IHn]; ring. Qed.

Lemma product_mult n f g : product n (fun i => f i * g i) = product n f * product n g.
Proof. induction n; simpl; [|rewrite IHn]; ring. Qed.

Lemma product_exp n f : product n (fun i => exp (f i)) = exp (sum n f).
Proof. induction n; simpl; [now rewrite exp_0 | now rewrite exp_plus, IHn]. Qed.

Lemma product_first n f : product (S n) f = f O * product n (fun i => f (S i)).
Proof. induction n; simpl in *; [|rewrite IHn]; ring. Qed.

Lemma product_abs n f : Rabs (product n f) = product n (fun i => Rabs (f i)).
Proof. induction n; simpl; [apply Rabs_R1 | now rewrite Rabs_mult, IHn]. Qed.

(** * Sums over lists *)

Lemma sum_over_app {A} (l l' : list A) f : sum_over (l ++ l') f = sum_over l f + sum_over l' f.
Proof. induction l; simpl; lra. Qed.

Lemma sum_over_map {A B} (h : A -> B) l f : sum_over (map h l) f = sum_over l (fun a => f (h a)).
Proof. induction l; simpl; lra. Qed.

Lemma sum_over_ext {A} (l : list A) f g :
  (forall a, In a l -> f a = g a) -> sum_over l f = sum_over l g.
Proof. induction l; simpl; intros H; [easy|]. rewrite IHl, H; auto. Qed.

Lemma sum_over_le {A} (l : list A) f g :
  (forall a, In a l -> f a <= g a) -> sum_over l f <= sum_over l g.
Proof. induction l; simpl; intros H; [lra|]. apply Rplus_le_compat; auto. Qed.

Lemma sum_over_scale {A} (l : list A) c f : sum_over l (fun a => c * f a) = c * sum_over l f.
Proof. induction l; simpl; [|rewrite IHl]; ring. Qed.

Lemma sum_over_const {A} (l : list A) c : sum_over l (fun _ => c) = INR (length l) * c.
Proof.
  induction l; [simpl; lra|]. cbn [length].
  rewrite S_INR. simpl. lra.
Qed.

Lemma sum_over_nonneg {A} (l : list A) f : (forall a, In a l -> 0 <= f a) -> 0 <= sum_over l f.
Proof.
  intros H. apply sum_over_le in H.
  rewrite sum_over_const in H. lra.
Qed.

(** Weighted sums of close values are close. *)
Lemma sum_over_close {A} (l : list A) w f g e :
  (forall a, In a l -> Rabs (f a - g a) <= e a) ->
  Rabs (sum_over l (fun a => w a * f a) - sum_over l (fun a => w a * g a))
  <= sum_over l (fun a => Rabs (w a) * e a).
Proof.
  induction l as [|a l IH]; simpl; intros H; [by_cases|].
  specialize (IH (fun b Hb => H b (or_intror Hb))).
  pose proof (abs_mult_le (w a) _ _ _ (Rle_refl _) (H a (or_introl eq_refl))) as Ha.
  apply Rabs_le_between in IH, Ha. apply Rabs_le_between. lra.
Qed.

(** * Lists of natural numbers *)

Lemma list_max_map_le {A} (f : A -> nat) l k :
  (list_max (map f l) <= k)%nat <-> forall a, In a l -> (f a <= k)%nat.
Proof. now rewrite list_max_le, Forall_map, List.Forall_forall. Qed.

Lemma list_max_map_ge {A} (f : A -> nat) l a : In a l -> (f a <= list_max (map f l))%nat.
Proof. revert a. now apply list_max_map_le. Qed.

Lemma list_sum_map_le {A} (f : A -> nat) l k :
  (forall a, In a l -> (f a <= k)%nat) -> (list_sum (map f l) <= length l * k)%nat.
Proof. induction l; simpl; intros H; [lia|]. apply Nat.add_le_mono; auto. Qed.
