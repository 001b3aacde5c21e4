//! The part of a story in which time passes, and plans are made, start and end.

use endcap::jobs;
use rand::{
    RngExt,
    seq::{IndexedRandom, IteratorRandom},
};
use serde_json::{Value, json};

use super::{
    HOUR,
    category::Kind,
    shop::{Plan, Status},
    story::{CATEGORIES, RECIPES, Story, id_of, is_booked},
};
use crate::app::Reply;

impl Story {
    pub async fn pass_time(&mut self) {
        let hours = *[1, 1, 3, 8, 24].choose(&mut self.random).unwrap();
        self.pass_hours(hours).await;
        for category in CATEGORIES {
            self.real.services.recipes.run_if_due(&category.parse().unwrap()).await.unwrap();
            self.follow_recipe(category).await;
        }
    }

    /// Plans start and end, and pins, hides and holds expire. Every recipe is due afterwards.
    pub async fn pass_hours(&mut self, hours: i64) {
        self.tick(hours * HOUR);
        self.tell("time passes".into());
        loop {
            let due = |(index, plan): (usize, &Plan)| match plan.status {
                Status::Scheduled => Some((plan.starts, true, index)),
                Status::Started => Some((plan.ends?, false, index)),
                Status::Over => None,
            };
            let first = self.shop.plans.iter().enumerate().filter_map(due).min();
            let Some((_, starts, index)) = first.filter(|(time, ..)| *time <= self.shop.now) else {
                break;
            };
            let id = self.shop.plans[index].id.parse().unwrap();
            self.real.services.campaigns.take_due_step(id).await.unwrap();
            if starts { self.follow_start(index).await } else { self.follow_end(index).await }
        }
        for index in 0..self.shop.plans.len() {
            self.switch_test(index).await;
        }
        jobs::EXPIRY.run_due(&self.real.services).await;
    }

    /// The model takes each coin as it falls. A switch is then like any plan's start or end.
    async fn switch_test(&mut self, index: usize) {
        let Plan { id, change, status: Status::Started, is_test: true, .. } =
            self.shop.plans[index].clone()
        else {
            return;
        };
        self.real.services.campaigns.advance_test(id.parse().unwrap()).await.unwrap();
        match (change, self.real.is_on(&id).await) {
            (None, true) => self.follow_start(index).await,
            (Some(_), false) => {
                self.follow_end(index).await;
                (self.shop.plans[index].status, self.shop.plans[index].change) =
                    (Status::Started, None);
            }
            _ => {}
        }
    }

    pub async fn follow_recipe(&mut self, category: &str) {
        let (around, plan) =
            (self.shop.surroundings(category), self.shop.ordering_plan(category).cloned());
        let id = self.real.made(category, "recipe", self.shop.now).await;
        if around.recipe.is_none() || plan.as_ref().is_some_and(|plan| plan.recipe.is_none()) {
            return assert_eq!(id, None);
        }
        self.tell(format!("{:?} runs in {category} as {id:?}", around.recipe));
        let follows = plan.and_then(|plan| self.shop.start_of(&plan, category));
        let mut edit = self.shop.begin(category, Kind::Run);
        edit.change().follows = follows;
        around.apply(&mut edit, &json!({"op": "rank"}));
        edit.finish(id.clone());
        self.undoable.extend(id);
    }

    pub async fn make_plan(&mut self) {
        let mut categories = vec![self.category(), self.category()];
        categories.dedup();
        let ops =
            self.invent(&mut self.shop.clone(), categories[0], !categories.contains(&"collection"));
        // A plan's recipe runs first, and nothing is moved after a sort in these stories.
        let is_ranked = |op: &Value| {
            ["pin", "hide", "hold", "release", "show", "unpin"].iter().any(|kind| op["op"] == *kind)
        };
        let recipe = RECIPES
            .choose(&mut self.random)
            .filter(|_| ops.iter().all(is_ranked) && self.random.random_bool(0.6));
        let wait = *[0, 0, 2, 10].choose(&mut self.random).unwrap();
        let starts = self.shop.now + wait * HOUR;
        let ends =
            self.random.random_bool(0.85).then(|| starts + HOUR * self.random.random_range(2..90));
        let is_test = ends.is_some_and(|end| end - starts >= 12 * HOUR && end / HOUR % 3 == 0);
        let body = json!({
            "test": is_test.then(|| json!({"period_seconds": HOUR})),
            "name": "Sale", "categories": categories, "ops": self.real.ops(&ops), "recipe": recipe,
            "starts_at": self.real.time(starts), "ends_at": ends.map(|end| self.real.time(end)),
        });
        // A start that is due at once is left to the job, which marks it as failed where an approval would be refused.
        let reply = match wait > 0 && self.random.random_bool(0.6) {
            true => self.propose(body).await,
            false => self.real.post("/v1/plans", body).await,
        };
        self.tell(format!(
            "plan {} (a test: {is_test}) in {categories:?} from {starts} to {ends:?}, {recipe:?} and {}, gets {}",
            self.shop.plans.len(),
            json!(ops),
            reply.status
        ));
        if is_booked(&reply, &ops) || is_test && reply.json()["cause"] == "test_overlap" {
            return;
        }
        let (id, categories) =
            (id_of(&reply.ok()["id"]).unwrap(), categories.into_iter().map(String::from).collect());
        let (recipe, status) = (recipe.map(|it| it.to_string()), Status::Scheduled);
        self.shop.plans.push(Plan {
            id: id.clone(),
            categories,
            ops,
            recipe,
            starts,
            ends,
            status,
            change: None,
            is_test,
        });
        self.real.seed_coins(&id, starts).await;
        if wait == 0 {
            self.real.services.campaigns.take_due_step(id.parse().unwrap()).await.unwrap();
            self.follow_start(self.shop.plans.len() - 1).await;
        }
    }

    /// A contributor's plan, which may be sent back once before it is approved. It then runs as any other.
    async fn propose(&mut self, body: Value) -> Reply {
        let (contributor, draft) =
            (&self.real.contributor, self.real.contributor.post("/v1/plans", body).await);
        if draft.status != 200 {
            return draft;
        }
        let plan = draft.ok();
        if self.random.random_bool(0.3) {
            contributor.act_on(&plan, "submit", json!({})).await.ok();
            self.real.act_on(&plan, "reject", json!({"reason": "Not yet"})).await.ok();
        }
        contributor.act_on(&plan, "submit", json!({})).await.ok();
        self.real.approve(&plan).await
    }

    pub async fn follow_start(&mut self, index: usize) {
        let plan = self.real.get(&format!("/v1/plans/{}", self.shop.plans[index].id)).await.ok();
        let change = id_of(&plan["change"]);
        self.tell(format!("plan {index} is {} as {change:?}", plan["status"]));
        let is_missed = self.shop.plans[index].ends.is_some_and(|end| end <= self.shop.now);
        assert_eq!(plan["status"] == "missed", is_missed);
        if !is_missed && !self.real.is_on(&self.shop.plans[index].id).await {
            self.shop.plans[index].status = Status::Started;
        } else if !is_missed {
            let recorded = self.real.recorded_in(&change).await;
            self.shop.start(index, change.clone(), &recorded);
            self.undoable.extend(change.filter(|_| !self.shop.plans[index].is_test));
        }
        if is_missed || plan["status"] == "failed" {
            self.shop.plans[index].status = Status::Over;
        }
    }

    pub fn started_plan(&mut self) -> Option<usize> {
        (0..self.shop.plans.len())
            .filter(|&it| self.shop.plans[it].status == Status::Started)
            .choose(&mut self.random)
    }

    pub async fn end_plan(&mut self) {
        let Some(index) = self.started_plan() else { return };
        self.real.end(&json!({"id": self.shop.plans[index].id})).await;
        self.follow_end(index).await;
    }

    pub async fn follow_end(&mut self, index: usize) {
        self.tell(format!("plan {index} ends"));
        if let Some(start) = self.shop.plans[index].change.clone() {
            let end = self.real.end_of(&self.shop.plans[index].id).await;
            self.forget_undos_of(&start);
            self.shop.reverse(&start, &end);
            self.undoable.extend((!self.shop.plans[index].is_test).then_some(end));
        }
        self.shop.plans[index].status = Status::Over;
        self.shop.note_running();
    }

    /// Clears the end of a plan that has started, or gives it another.
    pub async fn alter_end(&mut self) {
        let Some(index) = self.started_plan().filter(|&it| !self.shop.plans[it].is_test) else {
            return;
        };
        let ends = self
            .random
            .random_bool(0.5)
            .then(|| self.shop.now + HOUR * self.random.random_range(2..50));
        let plan = Plan { ends, ..self.shop.plans[index].clone() };
        // Repeating what a plan did is recorded only while it runs, and the model does not tell which repeats were.
        if !self.shop.plans[index].is_running()
            && plan.change.as_ref().is_some_and(|it| self.shop.conflicts(it))
        {
            return;
        }
        let reply = self
            .real
            .put(
                &format!("/v1/plans/{}", plan.id),
                json!({"ends_at": ends.map(|it| self.real.time(it))}),
            )
            .await;
        self.tell(format!("plan {index} is to end at {ends:?}, which gets {}", reply.status));
        if is_booked(&reply, &plan.ops) {
            return;
        }
        reply.ok();
        for category in plan.categories.iter().filter(|_| !plan.is_running()) {
            let start =
                self.shop.start_of(&plan, category).filter(|_| self.shop.plans[index].is_running());
            let around = self.shop.surroundings(category);
            let Some(start) = start.filter(|_| around.recipe.is_some()) else {
                continue;
            };
            let (id, mut placed) = (
                self.real.made(category, "edit", self.shop.now).await,
                self.shop.categories[category].log[start].positioned(),
            );
            let mut edit = self.shop.begin(category, Kind::Hand);
            placed.retain(|id| {
                edit.list
                    .get(id)
                    .is_some_and(|it| it.placed == Some(start) && it.held <= Some(start))
            });
            edit.change().follows = Some(start);
            edit.hold_placed(&placed, around.during);
            edit.finish(id);
        }
        self.shop.plans[index] = plan;
        self.shop.note_running();
    }
}
