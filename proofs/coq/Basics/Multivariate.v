(** Polynomial functions of d variables, and how their degrees combine. *)

From Exactnet Require Export Basics.Elementary.

Definition is_polynomial (d r : nat) (f : point -> R) :=
  exists p, of_degree d r p /\ forall x, f x = polynomial_at p x.

Lemma monomial_app m m' x : monomial_at (m ++ m') x = monomial_at m x * monomial_at m' x.
Proof. induction m; simpl; [|rewrite IHm]; ring. Qed.

Lemma degree_app m m' : degree (m ++ m') = (degree m + degree m')%nat.
Proof. unfold degree. now rewrite map_app, list_sum_app. Qed.

Section Closure.
  Variable d : nat.

  Lemma polynomial_ext r f g : is_polynomial d r f -> (forall x, g x = f x) -> is_polynomial d r g.
  Proof.
    intros (p & Hp & E) H. exists p.
    split; [easy|]. intros. now rewrite H.
  Qed.

  Lemma polynomial_weaken r s f : is_polynomial d r f -> (r <= s)%nat -> is_polynomial d s f.
  Proof.
    intros (p & Hp & E) H. exists p.
    split; [|easy]. intros t [Hdegree ?]%Hp.
    split; [lia | easy].
  Qed.

  Lemma polynomial_const r c : is_polynomial d r (fun _ => c).
  Proof.
    exists [(c, [])].
    split; [|intros; unfold polynomial_at; simpl; ring].
    intros t [<-|[]]. split; [apply Nat.le_0_l | easy].
  Qed.

  Lemma polynomial_variable i : (i < d)%nat -> is_polynomial d 1 (fun x => x i).
  Proof.
    intros Hi. exists [(1, [(i, xH)])].
    split; [|intros; unfold polynomial_at; simpl; ring].
    intros t [<-|[]]. split; [easy|]. now intros f [<-|[]].
  Qed.

  Lemma polynomial_plus r f g :
    is_polynomial d r f -> is_polynomial d r g -> is_polynomial d r (fun x => f x + g x).
  Proof.
    intros (p & Hp & Ef) (q & Hq & Eg). exists (p ++ q). split.
    - intros t [?|?]%in_app_or; auto.
    - intros. rewrite Ef, Eg. symmetry. apply sum_over_app.
  Qed.

  Lemma polynomial_mult r s f g :
    is_polynomial d r f -> is_polynomial d s g -> is_polynomial d (r + s) (fun x => f x * g x).
  Proof.
    intros (p & Hp & Ef) (q & Hq & Eg).
    exists (flat_map (fun t => map (fun u => (fst t * fst u, snd t ++ snd u)) q) p).
    split.
    - intros _ (t & [Ht ?]%Hp & (u & <- & [Hu ?]%Hq)%in_map_iff)%in_flat_map.
      simpl.
      split; [rewrite degree_app; now apply Nat.add_le_mono|].
      intros factor [?|?]%in_app_or; auto.
    - intros x. rewrite Ef, Eg. clear.
      unfold polynomial_at.
      induction p as [|t p IH]; simpl; [ring|].
      rewrite sum_over_app, <- IH, Rmult_plus_distr_r, sum_over_map, <- sum_over_scale.
      f_equal.
      apply sum_over_ext. intros. simpl.
      rewrite monomial_app. unfold monomial in *.
      ring.
  Qed.

  Lemma polynomial_scale r c f : is_polynomial d r f -> is_polynomial d r (fun x => c * f x).
  Proof. apply (polynomial_mult 0), polynomial_const. Qed.

  Lemma polynomial_pow r f n : is_polynomial d r f -> is_polynomial d (n * r) (fun x => f x ^ n).
  Proof. intros Hf. induction n; simpl; [apply polynomial_const | now apply polynomial_mult]. Qed.
End Closure.
