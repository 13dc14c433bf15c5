(** Coquelicot's continuity, derivatives and integrals, specialised to real functions. *)

From Exactnet Require Export Basics.Elementary.

(** Coquelicot states equations in a normed module. This restates one in R, for [ring] and [lra]. *)
Ltac in_R := match goal with |- ?a = ?b => change (@eq R a b) end.

(** * Continuity *)

Lemma continuity_pt_iff f x :
  continuity_pt f x <->
  forall eps, 0 < eps -> exists delta, 0 < delta /\
    forall y, Rabs (y - x) < delta -> Rabs (f y - f x) < eps.
Proof.
  rewrite continuity_pt_locally. split; intros H eps.
  - intros Heps.
    destruct (H (mkposreal eps Heps)) as [delta Hdelta].
    exists delta. split; [apply cond_pos | exact Hdelta].
  - destruct (H eps (cond_pos eps)) as (delta & Hpos & Hdelta).
    now exists (mkposreal delta Hpos).
Qed.

Lemma lipschitz_continuous f mu :
  (forall x y, Rabs (f x - f y) <= mu * Rabs (x - y)) -> continuity f.
Proof.
  intros H x. apply continuity_pt_iff. intros eps Heps.
  pose proof (Rabs_pos mu). pose proof (Rle_abs mu).
  exists (eps / (Rabs mu + 1)).
  split; [apply Rdiv_lt_0_compat; lra|].
  intros y Hy. apply Rlt_div_r in Hy; [|lra].
  specialize (H y x). pose proof (Rabs_pos (y - x)). nra.
Qed.

Lemma derive_continuous (f : R -> R) x l : is_derive f x l -> continuity_pt f x.
Proof.
  intros H. apply derivable_continuous_pt.
  exists l. now apply is_derive_Reals.
Qed.

Definition clamp (low high z : R) : R := Rmax low (Rmin z high).

Lemma clamp_range low high z : low <= high -> low <= clamp low high z <= high.
Proof. unfold clamp. by_cases. Qed.

Lemma clamp_id low high z : low <= z <= high -> clamp low high z = z.
Proof. unfold clamp. by_cases. Qed.

Lemma clamp_contracts low high x y : Rabs (clamp low high x - clamp low high y) <= Rabs (x - y).
Proof. unfold clamp, Rmin. destruct (Rle_dec x high), (Rle_dec y high); by_cases. Qed.

Lemma clamp_continuous low high : continuity (clamp low high).
Proof.
  apply (lipschitz_continuous _ 1). intros.
  rewrite Rmult_1_l. apply clamp_contracts.
Qed.

Lemma relu_contracts x y : Rabs (relu x - relu y) <= Rabs (x - y).
Proof. by_cases. Qed.

Lemma relu_continuous : continuity relu.
Proof.
  apply (lipschitz_continuous _ 1). intros.
  rewrite Rmult_1_l. apply relu_contracts.
Qed.

Lemma pow_continuous n : continuity (fun x => x ^ n).
Proof. apply derivable_continuous, derivable_pow. Qed.

Create HintDb continuity.
#[export] Hint Resolve clamp_continuous relu_continuous Rcontinuity_abs continuity_sin
  continuity_cos : continuity.

(** Prove [continuity f] from the shape of f. *)
Ltac continuity :=
  unfold Rdiv;
  first
    [ solve [auto with continuity]
    | lazymatch goal with
      | |- continuity (fun _ => ?c) => now apply continuity_const
      | |- continuity (fun x => x) => apply derivable_continuous, derivable_id
      | |- continuity (fun x => @?f x + @?g x) => apply (continuity_plus f g); continuity
      | |- continuity (fun x => @?f x - @?g x) => apply (continuity_minus f g); continuity
      | |- continuity (fun x => @?f x * @?g x) => apply (continuity_mult f g); continuity
      | |- continuity (fun x => - @?f x) => apply (continuity_opp f); continuity
      | |- continuity (fun x => @?f x ^ ?n) =>
          apply (continuity_comp f (fun y => y ^ n)); [continuity | apply pow_continuous]
      | |- continuity (fun x => ?h (@?f x)) =>
          apply (continuity_comp f h); [continuity | solve [auto with continuity]]
      end ].

Lemma intermediate_value f a b y :
  continuity f -> f a < y < f b -> exists x, Rmin a b < x < Rmax a b /\ f x = y.
Proof.
  intros Hf Hy.
  destruct (IVT_gen f a b y Hf) as (x & Hx & Hfx); [by_cases|].
  exists x. split; [|easy].
  assert (x <> a /\ x <> b) by (split; intros ->; lra).
  by_cases.
Qed.

(** * Derivatives *)

Lemma derive_eq (f : R -> R) x (l l' : R) : is_derive f x l -> l = l' -> is_derive f x l'.
Proof. now intros H <-. Qed.

Lemma derive_const (c x : R) : is_derive (fun _ : R => c) x 0.
Proof. now auto_derive. Qed.

Lemma derive_plus (f g : R -> R) x a b :
  is_derive f x a -> is_derive g x b -> is_derive (fun t => f t + g t) x (a + b).
Proof. apply (is_derive_plus f g). Qed.

Lemma derive_minus (f g : R -> R) x a b :
  is_derive f x a -> is_derive g x b -> is_derive (fun t => f t - g t) x (a - b).
Proof. apply (is_derive_minus f g). Qed.

Lemma derive_mult (f g : R -> R) x a b :
  is_derive f x a -> is_derive g x b -> is_derive (fun t => f t * g t) x (a * g x + f x * b).
Proof. rewrite !is_derive_Reals. apply (derivable_pt_lim_mult f g). Qed.

Lemma derive_comp (h f : R -> R) x a b :
  is_derive h (f x) a -> is_derive f x b -> is_derive (fun t => h (f t)) x (a * b).
Proof.
  rewrite !is_derive_Reals. intros.
  now apply (derivable_pt_lim_comp f h).
Qed.

Lemma mean_value (f f' : R -> R) a b :
  a < b -> (forall x, a <= x <= b -> is_derive f x (f' x)) ->
  exists c, f b - f a = f' c * (b - a) /\ a < c < b.
Proof.
  intros Hab H. apply MVT_cor2; [easy|].
  intros. now apply is_derive_Reals, H.
Qed.

Lemma slope_at_least (f f' : R -> R) c a b :
  a <= b -> (forall x, a <= x <= b -> is_derive f x (f' x) /\ c <= f' x) ->
  c * (b - a) <= f b - f a.
Proof.
  intros [Hab| ->] H; [|lra].
  destruct (mean_value f f' a b Hab) as (x & -> & Hx); [apply H|].
  destruct (H x); nra.
Qed.

(** A function whose derivative rises lies above its tangents. *)
Lemma above_tangent (f f' : R -> R) low high x0 x :
  (forall t, low <= t < high -> is_derive f t (f' t)) ->
  (forall s t, low <= s <= t -> t < high -> f' s <= f' t) ->
  low <= x0 < high -> low <= x < high -> f x0 + f' x0 * (x - x0) <= f x.
Proof.
  intros Hf Hrise H0 Hx.
  destruct (Rtotal_order x0 x) as [Hlt|[->|Hlt]]; [|lra|].
  - destruct (mean_value f f' x0 x Hlt) as (c & E & Hc); [intros; apply Hf; lra|].
    assert (f' x0 <= f' c) by (apply Hrise; lra). nra.
  - destruct (mean_value f f' x x0 Hlt) as (c & E & Hc); [intros; apply Hf; lra|].
    assert (f' c <= f' x0) by (apply Hrise; lra). nra.
Qed.

(** * Integrals, as a relation *)

Definition integrates (f : R -> R) (a b I : R) : Prop := is_RInt f a b I.

Lemma integrates_eq f a b I J : integrates f a b I -> I = J -> integrates f a b J.
Proof. now intros H <-. Qed.

Lemma integrates_ext f g a b I :
  integrates f a b I -> a <= b -> (forall x, a < x < b -> f x = g x) -> integrates g a b I.
Proof.
  intros H Hab E.
  apply (is_RInt_ext f); [|easy]. intros.
  apply E. by_cases.
Qed.

Lemma integrates_const c a b : integrates (fun _ => c) a b ((b - a) * c).
Proof. apply (is_RInt_const a b c). Qed.

Lemma integrates_point f a : integrates f a a 0.
Proof. apply (is_RInt_point f a). Qed.

Lemma integrates_plus f g a b I J :
  integrates f a b I -> integrates g a b J -> integrates (fun x => f x + g x) a b (I + J).
Proof. apply (is_RInt_plus f g). Qed.

Lemma integrates_scale c f a b I : integrates f a b I -> integrates (fun x => c * f x) a b (c * I).
Proof. apply (is_RInt_scal f). Qed.

Lemma integrates_join f a b c I J :
  integrates f a b I -> integrates f b c J -> integrates f a c (I + J).
Proof. apply (is_RInt_Chasles f). Qed.

Lemma integrates_le f g a b I J :
  integrates f a b I -> integrates g a b J -> a <= b ->
  (forall x, a < x < b -> f x <= g x) -> I <= J.
Proof. intros. now apply (is_RInt_le f g a b). Qed.

Lemma integrates_derive (F f : R -> R) a b :
  a <= b -> (forall x, a <= x <= b -> is_derive F x (f x) /\ continuity_pt f x) ->
  integrates f a b (F b - F a).
Proof.
  intros Hab H. apply (is_RInt_derive F f); intros x Hx.
  - apply H. by_cases.
  - apply continuity_pt_filterlim, H. by_cases.
Qed.

(** * Integrals of continuous functions *)

Definition integral (f : R -> R) (a b : R) : R := RInt f a b.

Lemma integral_unique f a b I : integrates f a b I -> integral f a b = I.
Proof. apply (is_RInt_unique f). Qed.

Lemma integral_exists f a b : continuity f -> integrates f a b (integral f a b).
Proof.
  intros Hf. apply (RInt_correct f), (ex_RInt_continuous f).
  intros. apply continuity_pt_filterlim, Hf.
Qed.

Lemma integral_ext f g a b :
  a <= b -> (forall x, a < x < b -> f x = g x) -> integral f a b = integral g a b.
Proof.
  intros Hab E. apply (RInt_ext f g). intros. apply E. by_cases.
Qed.

Lemma integral_const c a b : integral (fun _ => c) a b = (b - a) * c.
Proof. apply integral_unique, integrates_const. Qed.

Lemma integral_point f a : integral f a a = 0.
Proof. apply integral_unique, integrates_point. Qed.

Lemma integral_plus f g a b :
  continuity f -> continuity g ->
  integral (fun x => f x + g x) a b = integral f a b + integral g a b.
Proof. intros. apply integral_unique, integrates_plus; now apply integral_exists. Qed.

Lemma integral_scale c f a b : continuity f -> integral (fun x => c * f x) a b = c * integral f a b.
Proof. intros. now apply integral_unique, integrates_scale, integral_exists. Qed.

Lemma integral_split f a b c : continuity f -> integral f a c = integral f a b + integral f b c.
Proof. intros. apply integral_unique, (integrates_join f a b c); now apply integral_exists. Qed.

Lemma integral_le f g a b :
  continuity f -> continuity g -> a <= b -> (forall x, a < x < b -> f x <= g x) ->
  integral f a b <= integral g a b.
Proof. intros Hf Hg. apply integrates_le; now apply integral_exists. Qed.

Lemma integral_close f g e a b :
  continuity f -> continuity g -> continuity e -> a <= b ->
  (forall x, a < x < b -> Rabs (f x - g x) <= e x) ->
  Rabs (integral f a b - integral g a b) <= integral e a b.
Proof.
  intros Hf Hg He Hab H.
  assert (integral f a b <= integral (fun x => g x + e x) a b /\
          integral g a b <= integral (fun x => f x + e x) a b) as Hboth.
  { split; apply integral_le; try continuity; intros x Hx; specialize (H x Hx); by_cases. }
  rewrite !integral_plus in Hboth by easy. clear H. by_cases.
Qed.

Lemma integral_derive (F f : R -> R) a b :
  continuity f -> (forall x, is_derive F x (f x)) -> integral f a b = F b - F a.
Proof.
  intros Hf HF.
  apply integral_unique, (is_RInt_derive F f); intros x _; [easy|].
  apply continuity_pt_filterlim, Hf.
Qed.

Lemma integral_linear f u v a b :
  a <= b -> (forall x, a < x < b -> f x = u * x + v) ->
  integral f a b = u * (b ^ 2 - a ^ 2) / 2 + v * (b - a).
Proof.
  intros Hab E. rewrite (integral_ext _ _ _ _ Hab E).
  rewrite (integral_derive (fun x => u * x ^ 2 / 2 + v * x)); [field | continuity |].
  intros x. auto_derive; [easy | field].
Qed.

Lemma primitive_derive f a x : continuity f -> is_derive (integral f a) x (f x).
Proof.
  intros Hf. apply (is_derive_RInt f (integral f a) a).
  - apply filter_forall. intros. now apply integral_exists.
  - apply continuity_pt_filterlim, Hf.
Qed.

Lemma integral_substitute (f g g' : R -> R) a b :
  continuity f -> continuity g' -> (forall x, is_derive g x (g' x)) ->
  integral (fun x => f (g x) * g' x) a b = integral f (g a) (g b).
Proof.
  intros Hf Hg' Hg.
  assert (continuity g) by (intros x; apply (derive_continuous _ _ _ (Hg x))).
  rewrite (integral_derive (fun x => integral f (g a) (g x))), integral_point; [ring|continuity|].
  intros x.
  apply (derive_comp (integral f (g a))); [now apply primitive_derive | apply Hg].
Qed.
