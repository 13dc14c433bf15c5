(** gradient-bound: on a box, a bound on the gradient's length is a Lipschitz constant. *)

From Coq Require Import FunctionalExtensionality.
From Exactnet Require Import Basics.Polynomials Cited.Thick.

(** * ReLU and roots *)

Lemma step_on z : 0 < z -> step z = 1.
Proof. unfold step. destruct (Rlt_dec 0 z); lra. Qed.

Lemma step_off z : ~ 0 < z -> step z = 0.
Proof. unfold step. destruct (Rlt_dec 0 z); lra. Qed.

Lemma root_off m z : ~ 0 < z -> root m z = 0.
Proof. intros. unfold root. rewrite step_off by easy. ring. Qed.

Lemma derive_above_0 (f g : R -> R) z l :
  0 < z -> (forall t, 0 < t -> g t = f t) -> is_derive g z l -> is_derive f z l.
Proof.
  intros Hz E. apply is_derive_ext_loc.
  apply (filter_imp (fun t => 0 < t)); [easy|].
  now apply open_gt.
Qed.

Lemma relu_derive z : 0 < z -> is_derive relu z (step z).
Proof.
  intros Hz. rewrite step_on by easy.
  apply (derive_above_0 _ (fun t => t)); [easy| |].
  - intros. by_cases.
  - now auto_derive.
Qed.

Lemma root_derive m z : 0 < z -> is_derive (root m) z (root m z / z / IZR (Zpos m)).
Proof.
  intros Hz.
  apply (derive_above_0 _ (fun t => exp (/ IZR (Zpos m) * ln t))); [easy| |].
  - intros. unfold root, Rpower. rewrite step_on by easy. ring.
  - unfold root, Rpower.
    rewrite step_on by easy.
    auto_derive; [easy|]. unfold Rdiv. ring.
Qed.

Lemma root_continuous m : continuity (root m).
Proof.
  intros z. destruct (Rlt_dec 0 z) as [Hz|Hz].
  { apply (derive_continuous _ _ _ (root_derive m z Hz)). }
  (* At 0 and below the root is 0, and below eps^m it is less than eps. *)
  assert (Hm : 0 < IZR (Zpos m)) by now apply IZR_lt.
  apply continuity_pt_iff. intros eps Heps.
  exists (exp (ln eps * IZR (Zpos m))). split; [apply exp_pos|].
  intros y Hy. rewrite (root_off m z Hz), Rminus_0_r.
  destruct (Rlt_dec 0 y) as [Hpos|Hneg]; [|now rewrite root_off, Rabs_R0].
  unfold root, Rpower.
  rewrite step_on, Rmult_1_l, Rabs_pos_eq by (easy || left; apply exp_pos).
  rewrite <- (exp_ln eps Heps). apply exp_increasing.
  rewrite Rmult_comm. apply Rlt_div_l; [easy|].
  rewrite <- (ln_exp (ln eps * _)).
  apply ln_increasing; by_cases.
Qed.

(** A gate that is smooth above 0 and vanishes elsewhere is smooth where its argument keeps a
    side. *)
Lemma crease_along (h h' Z D : R -> R) P :
  (forall z, 0 < z -> is_derive h z (h' z)) -> (forall z, ~ 0 < z -> h z = 0 /\ h' z = 0) ->
  thick P -> derives_along P Z D ->
  exists Q, thick Q /\ subset Q P /\ derives_along Q (fun t => h (Z t)) (fun t => h' (Z t) * D t).
Proof.
  intros Habove Hbelow HP [G HG].
  destruct (thick_decide (fun t => 0 < Z t) P HP) as (Q & HQ & Hsub & Hside).
  exists Q. split; [easy|]. split; [easy|].
  destruct Hside as [Hon|Hoff].
  - exists (fun t => h (G t)). intros t Ht.
    destruct (HG t (Hsub t Ht)) as [E HD].
    split; [now rewrite E|].
    apply derive_comp; [rewrite E; auto | easy].
  - exists (fun _ => 0). intros t Ht.
    destruct (Hbelow _ (Hoff t Ht)) as [-> ->].
    split; [easy|]. rewrite Rmult_0_l. apply derive_const.
Qed.

(** * A term along a line *)

Section Line.
  Variables (d : nat) (x v : point).

  Definition line (t : R) : point := fun i => x i + t * v i.
  Definition directional (f : term) (t : R) : R := sum d (fun i => v i * partial i f (line t)).

  Lemma line_continuous f t : defined d f (line t) -> continuity_pt (fun t => term_at f (line t)) t.
  Proof.
    induction f as [c|i|u IHu w IHw|u IHu w IHw|u IHu|m u IHu|h u IHu]; simpl; intros Hdefined.
    - now apply continuity_pt_const.
    - unfold line. reg.
    - apply continuity_pt_plus; tauto.
    - apply continuity_pt_mult; tauto.
    - apply (continuity_pt_comp _ relu _ (IHu Hdefined)), relu_continuous.
    - apply (continuity_pt_comp _ (root m) _ (IHu Hdefined)), root_continuous.
    - destruct Hdefined as (Hu & Hsmooth & Hdomain).
      apply (continuity_pt_comp _ (gate_value h) _ (IHu Hu)).
      apply (derive_continuous _ _ _ (Hsmooth _ Hdomain)).
  Qed.

  (** The directional derivative obeys the same rules as the partial ones. *)
  Lemma directional_rule f t :
    defined d f (line t) ->
    directional f t =
    let at_t u := term_at u (line t) in
    match f with
    | Constant _ => 0
    | Input j => v j
    | Sum u w => directional u t + directional w t
    | Product u w => at_t w * directional u t + at_t u * directional w t
    | ReluOf u => step (at_t u) * directional u t
    | RootOf m u => root m (at_t u) / at_t u / IZR (Zpos m) * directional u t
    | GateOf h u => gate_slope h (at_t u) * directional u t
    end.
  Proof.
    unfold directional.
    destruct f as [c|j| | | | |]; simpl; intros Hdefined.
    3-7: rewrite <- ?sum_scale, <- ?sum_plus; apply sum_ext; intros; ring.
    - apply sum_zero. intros. ring.
    - rewrite (sum_single _ _ j), Nat.eqb_refl; [ring | easy |].
      intros i _ Hne. destruct (Nat.eqb_spec j i); [lia | ring].
  Qed.

  Definition follows (f : term) (Q : R -> Prop) :=
    derives_along Q (fun t => term_at f (line t)) (directional f).

  Lemma term_along f : forall P, thick P -> (forall t, P t -> defined d f (line t)) ->
    exists Q, thick Q /\ subset Q P /\ follows f Q.
  Proof.
    induction f as [c|i|u IHu w IHw|u IHu w IHw|u IHu|m u IHu|h u IHu]; intros P HP Hdefined.
    (* Constants and variables are smooth on all of P. *)
    1-2: exists P; split; [easy|]; split; [easy|].
    { exists (fun _ => c). intros t Ht.
      rewrite directional_rule by auto.
      split; [easy | apply derive_const]. }
    { exists (fun t => x i + t * v i).
      intros t Ht.
      rewrite directional_rule by auto.
      split; [easy|]. auto_derive; [easy | simpl; ring]. }
    (* Otherwise, first shrink P until the first argument is smooth. *)
    all: destruct (IHu P HP) as (P1 & HP1 & Hsub1 & Hu); [apply Hdefined|].
    (* For a sum or a product, shrink it again for the second. *)
    1-2: destruct (IHw P1 HP1) as (Q & HQ & Hsub & W & HW); [intros; now apply Hdefined, Hsub1|].
    1-2: exists Q; split; [easy|]; split; [intros t Ht; auto|]; destruct Hu as [U HU].
    - exists (fun t => U t + W t). intros t Ht.
      rewrite directional_rule by auto. simpl.
      destruct (HU t (Hsub t Ht)) as [<- HDu], (HW t Ht) as [<- HDw].
      split; [easy | now apply derive_plus].
    - exists (fun t => U t * W t). intros t Ht.
      rewrite directional_rule by auto. simpl.
      destruct (HU t (Hsub t Ht)) as [<- HDu], (HW t Ht) as [<- HDw].
      split; [easy|]. rewrite (Rmult_comm (W t)).
      now apply derive_mult.
    - apply (crease_along relu step) in Hu as (Q & HQ & Hsub & G & HG); auto using relu_derive.
      + exists Q. split; [easy|]. split; [intros t Ht; auto|].
        exists G. intros t Ht.
        rewrite directional_rule by auto.
        now apply HG.
      + intros z Hz. split; [by_cases | now apply step_off].
    - apply (crease_along (root m) (fun z => root m z / z / IZR (Zpos m))) in Hu
        as (Q & HQ & Hsub & G & HG); auto using root_derive.
      + exists Q. split; [easy|]. split; [intros t Ht; auto|].
        exists G. intros t Ht.
        rewrite directional_rule by auto.
        now apply HG.
      + intros z Hz. rewrite root_off by easy.
        split; [easy | unfold Rdiv; ring].
    - exists P1. split; [easy|]. split; [easy|].
      destruct Hu as [U HU].
      exists (fun t => gate_value h (U t)).
      intros t Ht.
      rewrite directional_rule by auto.
      destruct (Hdefined t (Hsub1 t Ht)) as (_ & Hsmooth & Hdomain), (HU t Ht) as [E HDu].
      simpl. rewrite <- E in *. split; [easy|].
      apply derive_comp; auto.
  Qed.

  Lemma line_mean_value f a b c :
    a <= b -> (forall t, a <= t <= b -> defined d f (line t) /\ directional f t <= c) ->
    term_at f (line b) - term_at f (line a) <= c * (b - a).
  Proof.
    intros Hab H.
    apply (thick_mean_value (fun t => term_at f (line t)) (directional f)); auto.
    - intros t Ht. split; [apply line_continuous|]; now apply H.
    - intros P HP Hsub. apply term_along; auto.
      intros. now apply H, Hsub.
  Qed.
End Line.

(** * The theorems *)

Lemma cauchy_schwarz n f g :
  sum n (fun i => f i * g i) <= sqrt (sum n (fun i => f i ^ 2)) * sqrt (sum n (fun i => g i ^ 2)).
Proof.
  induction n; cbn [sum]; [rewrite sqrt_0; lra|].
  (* The step is the inequality in the plane. *)
  pose proof (sqrt_cauchy (sqrt (sum n (fun i => f i ^ 2))) (f n)
                          (sqrt (sum n (fun i => g i ^ 2))) (g n)) as Hplane.
  rewrite !Rsqr_sqrt, !Rsqr_pow2 in Hplane by (apply sum_nonneg; intros; apply pow2_ge_0).
  lra.
Qed.

Lemma distance_sym d x y : distance d x y = distance d y x.
Proof. unfold distance. f_equal. apply sum_ext. intros. ring. Qed.

Theorem gradient_bound_holds : gradient_bound.
Proof.
  intros d f low high mu Hmu Hgradient.
  enough (H : forall x y, in_box d low high x -> in_box d low high y ->
                term_at f x - term_at f y <= mu * distance d x y).
  { intros x y Hx Hy.
    pose proof (H x y Hx Hy) as Hxy.
    pose proof (H y x Hy Hx) as Hyx.
    rewrite distance_sym in Hyx. by_cases. }
  intros x y Hx Hy. set (v := fun i => x i - y i).
  replace (term_at f x - term_at f y) with (term_at f (line y v 1) - term_at f (line y v 0)).
  2: { f_equal; f_equal; extensionality i; unfold line, v; ring. }
  replace (mu * distance d x y) with (distance d x y * mu * (1 - 0)) by ring.
  apply (line_mean_value d); [lra|]. intros t Ht.
  (* The segment lies in the box. *)
  destruct (Hgradient (line y v t)) as [Hdefined Hlength].
  { intros i Hi. specialize (Hx i Hi).
    specialize (Hy i Hi). unfold line, v. nra. }
  split; [easy|]. eapply Rle_trans; [apply cauchy_schwarz|].
  apply Rmult_le_compat_l; [apply sqrt_pos|].
  rewrite <- (sqrt_pow2 mu Hmu). now apply sqrt_le_1_alt.
Qed.

Theorem gradient_bound_monotone_holds : gradient_bound_monotone.
Proof.
  intros d f i x a b sign Hi Hab H.
  assert (Eline : forall t, line (moved x i 0) (moved (fun _ => 0) i 1) t = moved x i t).
  { intros t. extensionality j.
    unfold line, moved.
    destruct (j =? i); ring. }
  (* The term -sign * f has no positive slope along the axis. *)
  pose proof (line_mean_value d (moved x i 0) (moved (fun _ => 0) i 1)
                (Product (Constant (- sign)) f) a b 0 Hab) as Hfalls.
  rewrite !Eline in Hfalls. lapply Hfalls; [simpl; lra|].
  intros t Ht.
  destruct (H t Ht) as [Hdefined Hsign].
  unfold directional. rewrite Eline.
  split; [easy|]. rewrite (sum_single _ _ i); [|easy|].
  - unfold moved at 1. rewrite Nat.eqb_refl. simpl. lra.
  - intros j _ Hne. unfold moved at 1.
    destruct (Nat.eqb_spec j i); [easy | ring].
Qed.

Theorem chain_rule_holds : chain_rule.
Proof.
  intros f x.
  induction f as [c|i|u IHu w IHw|u IHu w IHw| | |h u IHu]; simpl; try discriminate.
  - intros. apply derive_const.
  - intros _ Hi. replace i with O by lia. now auto_derive.
  - intros []%Bool.orb_false_elim []. apply derive_plus; auto.
  - intros []%Bool.orb_false_elim [].
    apply (derive_mult (fun t => term_at u (fun _ => t)) (fun t => term_at w (fun _ => t))); auto.
  - intros Hplain (Hu & Hsmooth & Hdomain).
    apply (derive_comp (gate_value h) (fun t => term_at u (fun _ => t))); auto.
Qed.

Lemma erf_derive z : is_derive erf z (2 / sqrt PI * exp (- z ^ 2)).
Proof.
  apply is_derive_scal, (primitive_derive (fun t => exp (- t ^ 2))).
  reg.
Qed.

Theorem gradient_bound_gates_holds : gradient_bound_gates.
Proof.
  intros p q. apply List.Forall_forall.
  repeat apply List.Forall_cons; try apply List.Forall_nil; intros z Hz; simpl in Hz.
  - apply horner_derive.
  - simpl. auto_derive; [easy | now field].
  - apply is_derive_exp.
  - now apply is_derive_ln.
  - apply is_derive_sin.
  - apply is_derive_cos.
  - apply is_derive_Reals, derivable_pt_lim_atan.
  - apply erf_derive.
  - apply (derive_minus (fun _ => 1) erf); [apply derive_const | apply erf_derive].
  - pose proof (exp_pos (- z)). simpl.
    unfold sigmoid.
    auto_derive; [lra | field; lra].
  - simpl. auto_derive; [lra | field; lra].
Qed.
