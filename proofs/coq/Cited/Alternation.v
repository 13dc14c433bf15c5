(** A competitor with few changes of sign misses many of an alternation's intervals. *)

From Exactnet Require Export Cited.SignChanges.

(** * Marked intervals *)

Fixpoint marked (mark : nat -> bool) (n : nat) : nat :=
  match n with O => O | S n => marked mark n + Nat.b2n (mark n) end.

Lemma marks_exist (P : nat -> Prop) n : exists mark, forall i, (i < n)%nat -> mark i = true <-> P i.
Proof.
  induction n as [|n [mark H]]; [now exists (fun _ => true)|].
  assert (exists b, b = true <-> P n) as [b Hb]
    by (destruct (classic (P n)); [exists true | exists false]; easy).
  exists (fun i => if i =? n then b else mark i). intros i Hi.
  destruct (Nat.eqb_spec i n) as [->|]; [easy | apply H; lia].
Qed.

Lemma some_marked mark n : (1 <= marked mark n)%nat -> exists i, (i < n)%nat /\ mark i = true.
Proof.
  induction n; simpl; [lia|]. destruct (mark n) eqn:E; simpl; intros;
    [now exists n; split; [lia|]|].
  destruct IHn as (i & ? & ?); [lia|]. exists i. split; [lia | easy].
Qed.

Lemma in_order (first last : nat -> R) n :
  (forall i, (i < n)%nat -> first i <= last i) -> (forall i, (S i < n)%nat ->
  last i <= first (S i)) ->
  forall i j, (i <= j < n)%nat -> first i <= first j /\ last i <= last j.
Proof.
  intros Hown Hnext i j [Hij Hj]. induction Hij as [|j Hij IH]; [lra|].
  pose proof (Hnext j Hj). pose proof (Hown _ Hj). pose proof (Hown j).
  destruct IH; [lia|]. lapply H1; [lra | lia].
Qed.

(** * Areas *)

Lemma area_less (D D' : R -> Prop) e e' a b c c' :
  area_at_least D e a b c -> c' <= c -> (forall x, a < x < b -> D x -> D' x /\ e x <= e' x) ->
  area_at_least D' e' a b c'.
Proof.
  intros (Hab & below & I & HI & Hc & Hbelow) Hc' H. split; [easy|].
  exists below, I. repeat split; [easy | lra |]. intros x Hx.
  destruct (Hbelow x Hx) as [|[[? ?]%(H x Hx) ?]]; [now left | right; split; [easy | lra]].
Qed.

Lemma area_level (D : R -> Prop) e a b level :
  a <= b -> (forall x, a < x < b -> level <= 0 \/ D x /\ level <= e x) ->
  area_at_least D e a b ((b - a) * level).
Proof.
  split; [easy|]. exists (fun _ => level). eexists.
  split; [apply integrates_const | split; [lra | easy]].
Qed.

Lemma area_zero D e a b : a <= b -> area_at_least D e a b 0.
Proof. intros. rewrite <- (Rmult_0_r (b - a)). apply area_level; [easy | left; lra]. Qed.

Lemma area_join D e a b c I J :
  area_at_least D e a b I -> area_at_least D e b c J -> area_at_least D e a c (I + J).
Proof.
  intros (Hab & f & I' & Hf & HI & Hleft) (Hbc & g & J' & Hg & HJ & Hright). split; [lra|].
  exists (fun x => if Rlt_dec x b then f x else if Rlt_dec b x then g x else 0), (I' + J').
  repeat split; [|lra|].
  - apply integrates_join with b; [apply (integrates_ext f) | apply (integrates_ext g)]; auto;
      intros; destruct (Rlt_dec x b), (Rlt_dec b x); lra.
  - intros x Hx. destruct (Rlt_dec x b), (Rlt_dec b x); try apply Hleft; try apply Hright; lra.
Qed.

Lemma area_of_marked D e (first last : nat -> R) mark c n :
  (forall i, (i <= n)%nat -> first i <= last i) -> (forall i, (i < n)%nat ->
  last i <= first (S i)) ->
  (forall i, (i <= n)%nat -> mark i = true -> area_at_least D e (first i) (last i) c) ->
  area_at_least D e (first O) (last n) (c * INR (marked mark (S n))).
Proof.
  intros Hown Hnext Hmarked.
  assert (Hone : forall i, (i <= n)%nat -> area_at_least D e (first i) (last i)
    (c * INR (Nat.b2n (mark i)))).
  { intros i Hi. destruct (mark i) eqn:E; simpl; [rewrite Rmult_1_r | rewrite Rmult_0_r];
      auto using area_zero. }
  clear Hown Hmarked. induction n; [now apply Hone|].
  change (marked mark (S (S n))) with (marked mark (S n) + Nat.b2n (mark (S n)))%nat.
  rewrite plus_INR, Rmult_plus_distr_l, <- (Rplus_0_r (c * INR (marked _ _))).
  apply area_join with (first (S n)); [apply area_join with (last n)|]; auto using area_zero.
Qed.

(** * One alternation *)

Section One.
  Variables (D : R -> Prop) (A B twist g : R -> R) (M V : nat) (T : alternation).
  Let d x := twist x * (g x - pivot T x).
  Hypothesis HT : alternates D A B twist M T.
  Hypothesis HM : (V + 2 <= M)%nat.
  Hypothesis Hchanges : changes_at_most D d V.
  Hypothesis Htwist : forall x, D x -> twist x = 0 -> g x = pivot T x.

  Let is_met j x := opening T j <= x <= closing T j /\ first_sign T * (-1) ^ j * d x < 0.

  Lemma interval_order j : (j < M)%nat -> opening T j <= closing T j.
  Proof. intros Hj. destruct HT as (_ & H & _). specialize (H j Hj). unfold closing. lra. Qed.

  Lemma inside_span j x :
    (j < M)%nat -> opening T j <= x <= closing T j -> opening T 0 <= x <= closing T (M - 1).
  Proof.
    intros Hj Hx. pose proof (in_order _ _ M interval_order (proj1 (proj2 (proj2 HT)))) as H.
    destruct (H O j), (H j (M - 1)%nat); lia || lra.
  Qed.

  Lemma missed_is_far j x :
    (j < M)%nat -> opening T j <= x <= closing T j -> ~ is_met j x ->
    D x /\ least_error T j <= error_of A B g x.
  Proof.
    intros Hj Hx Hmissed. destruct HT as (Hsign & _ & _ & H).
    destruct (H j x Hj Hx) as (HD & Hside & Hfar). split; [easy|].
    apply (Rle_trans _ _ _ Hfar). unfold error_of.
    destruct (Req_dec (twist x) 0) as [E|Hne]; [rewrite (Htwist x); auto; lra|].
    assert (Hd : 0 <= first_sign T * (-1) ^ j * d x) by (apply Rnot_lt_le; unfold is_met in Hmissed;
      tauto).
    unfold d in Hd. set (r := A x + B x * pivot T x) in *. set (s := B x * (g x - pivot T x)).
    replace (A x + B x * g x) with (r + s) by (unfold r, s; ring).
    assert (0 <= r * s).
    { pose proof (Rmult_le_pos _ _ Hside Hd) as Hboth.
      apply (Rmult_le_reg_l (twist x * twist x)); [nra|]. unfold s.
      destruct Hsign as [E|E], (sign_cases j) as [E'|E']; rewrite E, E' in Hboth; lra. }
    apply Rsqr_le_abs_0. unfold Rsqr. nra.
  Qed.

  (** Each two neighbours that are both met give a change of sign. *)
  Lemma many_missed : exists missed, (M <= V + 1 + 2 * marked missed M)%nat /\
    forall j x, (j < M)%nat -> missed j = true -> opening T j <= x <= closing T j ->
    D x /\ least_error T j <= error_of A B g x.
  Proof.
    destruct (marks_exist (fun j => ~ exists x, is_met j x) M) as [missed Hmissed]. exists missed.
    split; [|intros j x Hj E%(Hmissed j Hj) Hx; apply missed_is_far; eauto].
    assert (Hmet : forall j, (j < M)%nat ->
      exists y, opening T j <= y <= closing T j /\ (missed j = false -> is_met j y)).
    { intros j Hj. destruct (classic (exists x, is_met j x)) as [[y Hy]|E%(Hmissed j Hj)].
      - exists y. split; [apply Hy | easy].
      - exists (opening T j). pose proof (interval_order j Hj). split; [lra | congruence]. }
    destruct HT as (Hsign & _ & Hnext & Hinside).
    assert (H : forall j, (j < M)%nat -> exists n y, y <= closing T j /\
      sign_changes D d n (opening T 0) y /\ (missed j = false -> is_met j y) /\
      (j + Nat.b2n (missed j) <= n + 2 * marked missed (S j))%nat).
    { induction j; intros Hj; destruct (Hmet _ Hj) as (z & Hz & Hzmet).
      - exists O, z. split; [lra|]. split; [simpl; lra|]. split; [easy | simpl; lia].
      - destruct IHj as (n & y & Hy & Hn & Hymet & Hcount); [lia|]. pose proof (Hnext j Hj).
        change (marked missed (S (S j))) with (marked missed (S j) + Nat.b2n (missed (S j)))%nat.
        destruct (missed j || missed (S j))%bool eqn:E.
        + exists n, z. split; [lra|]. split; [apply (changes_widen _ _ _ _ _ _ _ Hn); lra|].
          split; [easy|]. destruct (missed j), (missed (S j)); cbn [Nat.b2n] in *; easy || lia.
        + apply Bool.orb_false_iff in E as [E E']. rewrite E, E' in *.
          exists (S n), z. split; [lra|]. split; [|split; [easy | cbn [Nat.b2n] in *; lia]].
          destruct (Hymet eq_refl) as [Hy' Hdy], (Hzmet eq_refl) as [_ Hdz]. simpl in Hdz.
          assert (Hd : d y * d z < 0).
          { destruct Hsign as [F|F], (sign_cases j) as [F'|F']; rewrite F, F' in *; nra. }
          exists y, z. repeat split; auto; [|lra | apply (Hinside j y);
            [lia | easy] | now apply (Hinside (S j) z)].
          destruct (Req_dec y z) as [->|]; [nra | lra]. }
    destruct (H (M - 1)%nat) as (n & y & _ & Hn%Hchanges & _ & Hcount); [lia|].
    replace (S (M - 1)) with M in Hcount; lia.
  Qed.

  Lemma far_somewhere c : (forall j, (j < M)%nat -> c <= least_error T j) ->
    exists x, opening T 0 <= x <= closing T (M - 1) /\ D x /\ c <= error_of A B g x.
  Proof.
    intros Hc. destruct many_missed as (missed & Hmany & Hfar).
    destruct (some_marked missed M) as (j & Hj & E); [lia|].
    pose proof (interval_order j Hj). pose proof (Hc j Hj).
    destruct (Hfar j (opening T j)); auto; [lra|].
    exists (opening T j). split; [apply (inside_span j); auto; lra | split; [easy | lra]].
  Qed.

  Lemma far_in_area c u : (2 * u + V <= M)%nat -> 0 <= c ->
    (forall j, (j < M)%nat -> c <= least_error T j * extent T j) ->
    area_at_least D (error_of A B g) (opening T 0) (closing T (M - 1)) (c * INR u).
  Proof.
    intros Hu Hc Hshare. destruct many_missed as (missed & Hmany & Hfar).
    apply (area_less D _ (error_of A B g) _ _ _ (c * INR (marked missed (S (M - 1))))).
    - apply area_of_marked; [intros; apply interval_order; lia | intros; apply HT; lia |].
      intros j Hj E. assert (Hj' : (j < M)%nat) by lia. pose proof (Hshare j Hj').
      eapply area_less; [apply (area_level D (error_of A B g) _ _ (least_error T j)
        (interval_order j Hj'))| |].
      + intros. right. apply Hfar; auto; lra.
      + unfold closing. lra.
      + intros. split; [easy | lra].
    - apply Rmult_le_compat_l, le_INR; [easy|]. replace (S (M - 1)) with M; lia.
    - intros. split; [easy | lra].
  Qed.
End One.

Theorem one_alternation_holds : one_alternation.
Proof.
  intros D A B twist g M V T c HT HM Hchanges Htwist. split.
  - intros Hc. destruct (far_somewhere D A B twist g M V T HT HM Hchanges Htwist c Hc)
      as (x & _ & H). eauto.
  - intros. do 2 eexists. now apply (far_in_area D A B twist g M V T).
Qed.

(** * One alternation in each piece *)

(** Of sets that follow one another, each breakpoint spoils at most one. *)
Lemma few_spoilt m g K : forall (X : R -> Prop) (span : nat -> R -> Prop) whole N,
  has_pieces (S K) m g X -> (forall i x, (i < N)%nat -> span i x -> X x) ->
  (forall i j x y, (i < j < N)%nat -> span i x -> span j y -> x < y) ->
  (forall i, (i < N)%nat -> polynomial_on m g (span i) -> whole i = true) ->
  (N <= marked whole N + K)%nat.
Proof.
  induction K; intros X span whole N (first & Hdown & Hfirst & Hrest) HX Horder Hwhole.
  - assert (H : forall i, (i < N)%nat -> whole i = true).
    { intros i Hi. apply Hwhole, (polynomial_on_less _ _ _ _ Hfirst); [easy|].
      intros x Hx. split; [eauto|]. apply NNPP. intros ?. apply (Hrest x). eauto. }
    clear - H. induction N; [easy|]. simpl. rewrite (H N) by lia. simpl. lapply IHN; [lia | auto].
  - destruct (marks_exist (fun i => (exists x, span i x /\ first x) /\ exists y, span i y
      /\ ~ first y) N)
      as [across Hacross].
    assert (Hall : (N <= marked (fun i => whole i || across i)%bool N + K)%nat).
    { apply (IHK _ (fun i x => span i x /\ ~ first x) _ _ Hrest); [firstorder | firstorder |].
      intros i Hi Hlater. apply Bool.orb_true_iff.
      destruct (classic (exists x, span i x /\ first x)), (classic (exists y, span i y
        /\ ~ first y));
        [right; now apply Hacross | left; apply Hwhole; [easy|] ..].
      1: apply (polynomial_on_less _ _ _ _ Hfirst); intros x Hx; split;
        [eauto | apply NNPP; intros ?; eauto].
      all: apply (polynomial_on_less _ _ _ _ Hlater); intros x Hx; split; [easy | intros ?; eauto].
      }
    enough (forall n, (n <= N)%nat -> (marked (fun i => whole i ||
      across i)%bool n <= marked whole n + marked across n /\ marked across n <= 1)%nat) as H
      by (destruct (H N); lia).
    induction n; [simpl; lia|]. intros Hn. destruct IHn as [? ?]; [lia|]. simpl.
    destruct (across n) eqn:E; [|destruct (whole n); simpl; lia].
    enough (~ 1 <= marked across n)%nat by (destruct (whole n); simpl; lia).
    intros (i & Hi & Ei)%some_marked.
    apply Hacross in E as [(x & Hx & Hfx) _], Ei as [_ (y & Hy & Hfy)]; try lia.
    apply Hfy, (Hdown y x); [|easy]. left. apply (Horder i n); auto; lia.
Qed.

Theorem alternation_in_each_piece_holds : alternation_in_each_piece.
Proof.
  intros X D A B g K m N M T c last span Hpieces HK HM Heach Hnext.
  set (first := fun i => opening (T i) 0).
  assert (Hown : forall i, (i < N)%nat -> first i <= last i).
  { intros i (HT & _)%Heach. pose proof (interval_order _ _ _ _ _ _ HT O).
    apply (inside_span _ _ _ _ _ m _ HT HM O); [lia|]. lapply H; [unfold first; lra | lia]. }
  pose proof (in_order first last N Hown Hnext) as Horder.
  assert (Hwhole : forall inside : nat -> R -> Prop,
    (forall i x, inside i x -> span i x) ->
    (forall i j x y, (i < j < N)%nat -> inside i x -> inside j y -> x < y) ->
    exists whole, (N - K + 1 <= marked whole N)%nat /\
      forall i, (i < N)%nat -> whole i = true -> polynomial_on m g (inside i)).
  { intros inside Hinside Hapart.
    destruct (marks_exist (fun i => polynomial_on m g (inside i)) N) as [whole H]. exists whole.
    split; [|intros; now apply H]. destruct K; [lia|].
    enough (N <= marked whole N + K)%nat by lia.
    apply (few_spoilt m g K X inside); auto; [|intros; now apply H].
    intros i x Hi Hx. apply (Heach i Hi); auto. }
  destruct (Hwhole (fun i x => first i < x < last i)) as (whole & Hmany & Hpolynomial).
  { unfold span, first. intros. lra. }
  { intros i j x y Hij Hx Hy. destruct (Horder (S i) j); [lia|].
    assert (last i <= first (S i)) by (apply Hnext; lia). lra. }
  assert (Hcrossings : forall i p, (i < N)%nat -> (length p <= S m)%nat ->
    changes_at_most D (fun x => 1 * (horner p x - pivot (T i) x)) m).
  { intros i p (_ & (P & HP & E) & _)%Heach Hp.
    apply (at_most_weaken _ D _ (fun x => horner p x - horner P x)).
    - apply polynomial_changes, poly_minus; now apply poly_list.
    - intros u v _ ? ?. now rewrite !E, !Rmult_1_l. }
  split.
  - intros u Hu Hc Hshare. exists (first O), (last (N - 1)%nat).
    apply (area_less D _ (error_of A B g) _ _ _ (c * INR u * INR (marked whole (S (N - 1))))).
    + apply area_of_marked; [intros; apply Hown; lia | intros; apply Hnext; lia |].
      intros i Hi E. assert (Hi' : (i < N)%nat) by lia.
      destruct (Hpolynomial i Hi' E) as (p & Hp & Ep).
      apply (area_less D _ (error_of A B (horner p)) _ _ _ (c * INR u)); [|lra|].
      * apply (far_in_area D A B (fun _ => 1) _ M m); auto; [now apply Heach | intros; lra].
      * intros x Hx ?. unfold error_of. rewrite Ep by easy. split; [easy | lra].
    + pose proof (pos_INR u). apply Rmult_le_compat_l, le_INR; [nra|].
      replace (S (N - 1)) with N; lia.
    + intros. split; [easy | lra].
  - intros Hc Hcases delta Hdelta.
    assert (Hfar : forall i p, (i < N)%nat -> (length p <= S m)%nat ->
      exists x, span i x /\ D x /\ c <= error_of A B (horner p) x).
    { intros i p Hi Hp. apply (far_somewhere D A B (fun _ => 1) _ M m); auto;
        [now apply Heach | intros; lra]. }
    assert (Hclosed : forall i, (i < N)%nat -> polynomial_on m g (span i) ->
      exists x, D x /\ c - delta < error_of A B g x).
    { intros i Hi (p & Hp & E). destruct (Hfar i p Hi Hp) as (x & Hx & HD & He).
      exists x. unfold error_of in *. rewrite E by easy. split; [easy | lra]. }
    destruct (some_marked whole N) as (i & Hi & Hopen%(Hpolynomial i Hi)); [lia|].
    destruct Hcases as [Hg|[Hapart|Hcontinuous]].
    + now apply (Hclosed i), polynomial_to_ends.
    + destruct (Hwhole span) as (closed & Hmany' & H); [easy| |].
      * intros k j x y Hkj Hx Hy. destruct (Horder (S k) j); [lia|].
        assert (last k < first (S k)) by (apply Hapart; lia). unfold span, first in *. lra.
      * destruct (some_marked closed N) as (k & Hk & E); [lia | eauto].
    + destruct (Rle_dec (last i) (first i)); [now apply (Hclosed i), polynomial_at_point|].
      destruct Hopen as (p & Hp & E). destruct (Hfar i p Hi Hp) as (x & Hx & _ & He).
      destruct (Hcontinuous i x Hi Hx) as (_ & HA & HB).
      destruct (near_inside (fun x => A x + B x * horner p x) (first i) (last i) x delta)
        as (y & Hy & Hnear);
        [|lra|easy..|].
      { apply continuity_pt_plus, continuity_pt_mult, (poly_continuous _ _ (poly_horner p)); easy. }
      exists y. split; [apply (Hcontinuous i y Hi); unfold span, first in *; lra|].
      unfold error_of in *. rewrite E by easy. clear - He Hnear. by_cases.
Qed.
